# The scripts include this file alone.

"Whether any code that this process has loaded or parsed holds that symbol. Asking does not make it."
is_interned(name::String) = ccall(:jl_symbol_lookup, Ptr{Cvoid}, (Cstring,), name) != C_NULL
