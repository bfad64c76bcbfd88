{{ select_dimension('CF') }}
