{{ select_dimension('TE') }}
