# Julia runs the script itself. The cached code of its packages is loaded as soon as the script has loaded them all.
module Later
Base.Experimental.@compiler_options compile = min infer = false optimize = 0

is_waiting = true

function check(@nospecialize(id))
    if is_waiting &&
       Base.root_module_exists(Base.PkgId(Base.UUID("a8bf412c-d341-585b-9fa6-a85a2ca07d33"), "Tiny"))
        global is_waiting = false
        Base.require(Base.PkgId(Base.UUID("6b2b3be4-5df1-54f0-9ca9-1137a4c4a59e"), "Quick"))
    end
end

check(nothing)
push!(Base.package_callbacks, check)

end
