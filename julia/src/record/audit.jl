# What an audit needs beside its capture.

"Write what became of the census's shapes, and how many method instances each package has precompiled."
function write_audit(folder::String)
    write(joinpath(folder, "outcome"), getglobal(Base.root_module(Base.PkgId(OTHERS)), :OUTCOME)::String)
    lines = String[name * " " * string(precompiled_instances(name)) for name in readlines(joinpath(folder, "mine"))]
    return write(joinpath(folder, "cached"), join(lines, '\n'))
end

function precompiled_instances(name::String)
    packages, instances = Packages(), IdDict{MethodInstance,Nothing}()
    for image in packages.images
        packages.list[package_of(packages, image.root)].name == name || continue
        for code in objects_in(image, CodeInstance)
            has_code(code::CodeInstance) && (instances[instance_of(code::CodeInstance)] = nothing)
        end
    end
    return length(instances)
end
