"""The statistics behind docman's claims: precision, stopping and the border. Arrays in, arrays out."""
