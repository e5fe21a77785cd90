# List the loaded packages, and find which one a module or some compiled code belongs to.

struct Package
    name::String
    kind::String    # "base", "stdlib", "package" or "main"
    version::Union{Nothing,String}
    uuid::Union{Nothing,String}
    folder::String  # with a trailing slash; empty where there is none
end

"The memory in which a package's precompiled objects lie."
struct Image
    root::Module
    addresses::UnitRange{UInt}
end

struct Packages
    list::Vector{Package}
    by_module::IdDict{Module,Int}              # root modules; an extension maps to its parent
    images::Vector{Image}
    paths::IdDict{Symbol,Tuple{Int,String}}
    methods::Vector{Vector{Method}}            # by package; empty until `methods_of!` is first called
    implemented::Dict{Tuple{Int,Int},Bool}     # the answers of `implements!`
end

const BASE, MAIN = 1, 2

slashes(path::String) = Sys.iswindows() ? replace(path, '\\' => '/') : path

function Packages(gaps::Gaps = Gaps())
    list = [Package("Base", "base", nothing, nothing, ""), Package("Main", "main", nothing, nothing, "")]
    packages = Packages(
        list,
        IdDict{Module,Int}(Base => BASE, Core => BASE, Main => MAIN),
        Image[],
        IdDict{Symbol,Tuple{Int,String}}(),
        Vector{Method}[],
        Dict{Tuple{Int,Int},Bool}()
    )
    compiler = compiler_root()
    if !haskey(packages.by_module, compiler)
        push!(
            list,
            Package(
                "Compiler",
                "base",
                nothing,
                uuid_text(Base.PkgId(compiler)),
                slashes(julia_file("Compiler")) * "/"
            )
        )
        packages.by_module[compiler] = length(list)
    end
    # The standard libraries that Julia loads for its REPL are not in `Base.loaded_modules`, and can be loaded twice.
    loaded = Dict{String,Vector{Module}}()
    for mod in Base.loaded_modules_array()
        id = Base.PkgId(mod)
        haskey(packages.by_module, mod) || push!(get!(() -> Module[], loaded, id.name * " " * string(id.uuid)), mod)
    end
    extensions = Pair{Module,Module}[]
    for key in sort!(collect(keys(loaded)))
        id = Base.PkgId(loaded[key][1])
        parent = extension_parent(id)
        parent === nothing && push!(list, describe_package(id))
        for mod in loaded[key]
            parent === nothing ? (packages.by_module[mod] = length(list)) : push!(extensions, mod => parent)
        end
    end
    for (extension, parent) in extensions
        packages.by_module[extension] = package_of(packages, parent)
    end
    for modules in values(loaded), mod in modules
        @guarded gaps "compiled_by" nothing begin
            image = package_image(Base.PkgId(mod), mod)
            image === nothing || push!(packages.images, image)
        end
    end
    return packages
end

function extension_parent(id::Base.PkgId)
    for mod in Base.loaded_modules_array()
        uuid = Base.PkgId(mod).uuid
        uuid !== nothing && Base.uuid5(uuid, id.name) === id.uuid && return mod
    end
    return nothing
end

uuid_text(id::Base.PkgId) = id.uuid === nothing ? nothing : string(id.uuid::Base.UUID)

"Return the full path of a file in Julia's own sources."
julia_file(path::String) = normpath(joinpath(Sys.BINDIR, Base.DATAROOTDIR, "julia", path))

function describe_package(id::Base.PkgId)
    origin = get(Base.pkgorigins, id, nothing)
    standard = joinpath(Sys.STDLIB, id.name)
    entry = origin === nothing ? nothing : origin.path
    if isdir(standard) && (entry === nothing || occursin("/stdlib/v", slashes(entry)))
        return Package(id.name, "stdlib", nothing, uuid_text(id), slashes(standard) * "/")
    end
    entry === nothing && return Package(id.name, "package", nothing, uuid_text(id), "")
    folder = basename(dirname(entry)) == "src" ? dirname(dirname(entry)) : dirname(entry)
    return Package(id.name, "package", project_field(folder, "version"), uuid_text(id), slashes(folder) * "/")
end

"Return a top-level string of the project file in `folder`, or `nothing`."
function project_field(folder::String, key::String)
    file = Base.locate_project_file(folder)
    value = file isa String ? get(Base.parsed_toml(file), key, nothing) : nothing
    return value isa String ? value : nothing
end

package_of(packages::Packages, mod::Module) = get(packages.by_module, Base.moduleroot(mod), MAIN)

"Return the methods that a package and its extensions define."
function methods_of!(packages::Packages, package::Int)
    if isempty(packages.methods)
        lists = Vector{Method}[Method[] for _ in packages.list]
        each_method(method -> method isa Method && push!(lists[package_of(packages, method.module)], method))
        append!(packages.methods, lists)
    end
    return packages.methods[package]
end

"""
Return the package whose image holds `object`. The result is `nothing` if that is Julia's own image, or if the
object was made at run time.
"""
function image_owner(packages::Packages, @nospecialize(object))
    image = isempty(packages.images) ? nothing : image_of(packages.images, object)
    return image === nothing ? nothing : package_of(packages, image.root)
end
