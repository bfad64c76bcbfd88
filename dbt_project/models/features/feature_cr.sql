{{ select_dimension('CR') }}
