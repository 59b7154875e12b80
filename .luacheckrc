std = "lua54"
max_line_length = 120
unused_args = false -- A hook is given all of its arguments, and names them for the reader.
