# Have Julia interpret the module that includes this file. It is what `@compiler_options compile=min infer=false
# optimize=0` expands to. Julia would first compile that macro, which takes half as long as its own start.
eval(Expr(:block, Expr(:meta, :compile, 3), Expr(:meta, :infer, 0), Expr(:meta, :optlevel, 0)))
