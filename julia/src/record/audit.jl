# Write what an audit needs beside its capture.

"""
Write what became of the census's shapes, which packages were loaded `before` it, and how much the audited ones
have precompiled.
"""
function write_audit(folder::String, before::Vector{String})
    counts = Pair{String,String}[
        name => json(precompiled_instances(name)) for name in readlines(joinpath(folder, "mine"))
    ]
    outcome = getglobal(Base.root_module(Base.PkgId(OTHERS)), :OUTCOME)::String
    fields = ["census" => outcome, "before" => json(before), "precompiled" => json_object(counts)]
    return write(joinpath(folder, "audited"), json_object(fields))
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
