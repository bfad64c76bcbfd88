{{ select_dimension('SS') }}
