{{ select_dimension('overall') }}
