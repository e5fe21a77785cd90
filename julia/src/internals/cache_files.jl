# Read cache files as base/loading.jl reads and writes them, in Julia 1.10 and later.

"Return the header of a cache file, or `nothing` if this Julia did not write it."
function cache_header(path::String)
    io = open(path)
    try
        checksum = Base.isvalid_cache_header(io)
        iszero(checksum) && return nothing
        takes_path = applicable(Base.parse_cache_header, io, path)
        parts = takes_path ? Base.parse_cache_header(io, path) : Base.parse_cache_header(io)
        modules, files, required = parts
        # The preferences are a TOML text, or else their names and a hash of their values.
        preferences, targets, flags = parts[5] isa String ? parts[5:7] : (parts[5] => parts[6], parts[7], parts[8])
        return Dict{Symbol,Any}(
            :build => UInt128(checksum) << 64 | (modules[1].second % UInt64),
            :includes => files[1],
            :imports => files[end],
            :required => required,
            :preferences => preferences,
            :targets => targets,
            :flags => flags
        )
    finally
        close(io)
    end
end

"Return whether a cache file and its library are whole, by their own checksums."
function is_intact(path::String, library::String)
    open(path) do io
        filesize(io) >= 8 && Base.isvalid_file_crc(io) && (!isfile(library) || Base.isvalid_pkgimage_crc(io, library))
    end
end

"Return a package's source file and the environment that has it, or `nothing`."
function locate_with_environment(id::Base.PkgId)
    lock(Base.require_lock)
    found = try
        Base.locate_package_env(id)
    finally
        unlock(Base.require_lock)
    end
    return found === nothing ? nothing : (found[1] isa String ? found[1] : found[1].path, found[2])
end

include("load_spec.jl")

is_fresh(id::Base.PkgId, source::String, cache::String) =
    Base.stale_cachefile(id, UInt128(0), load_spec(id, source), cache) !== true

"Return the version of the Julia that wrote a cache file. Any other version can read that too."
function written_by(path::String)
    words = split(String(open(io -> read(io, 200), path)), '\0')
    at = findfirst(word -> isascii(word) && occursin(r"^\d+\.\d+\.\d+", word), words)
    return startswith(words[1], "\xfbjli") && at !== nothing ? String(words[at]) : nothing
end

own_flags() = ccall(:jl_cache_flags, UInt8, ())

const RUNTIME = Base.Libc.Libdl.dlopen(Base.isdebugbuild() ? "libjulia-internal-debug" : "libjulia-internal")

"""
Return whether this Julia accepts a cache with these flags.

It has one of two C functions for that. Where it has `jl_match_cache_flags_current`, the other takes two sets of
flags.
"""
function accepts_flags(flags::UInt8)
    found = Base.Libc.Libdl.dlsym(RUNTIME, :jl_match_cache_flags_current; throw_error = false)
    found === nothing && (found = Base.Libc.Libdl.dlsym(RUNTIME, :jl_match_cache_flags))
    return ccall(found, UInt8, (UInt8,), flags) != 0
end

"Return the options that a cache was made with and that this Julia does not accept, each with this Julia's own."
function differing_flags(flags::UInt8)
    found, ours = Any[], own_flags()
    for (name, shift, width, values) in (
        ("--pkgimages=", 0, 0x01, ("no", "yes")),
        ("-g", 1, 0x03, ("0", "1", "2", "3")),
        ("--check-bounds=", 3, 0x03, ("auto", "yes", "no", "?")),
        ("--inline=", 5, 0x01, ("no", "yes")),
        ("-O", 6, 0x03, ("0", "1", "2", "3"))
    )
        mask = width << shift
        accepts_flags(ours & ~mask | flags & mask) && continue
        push!(found, String[name * values[(flags & mask) >> shift + 1], name * values[(ours & mask) >> shift + 1]])
    end
    return found
end

"Return the processors that a cache's code is for, if this Julia cannot run it."
function foreign_targets(targets::Vector{UInt8})
    (isempty(targets) || Base.check_clone_targets(targets) === nothing) && return nothing
    return join(String[target.name for target in Base.parse_image_targets(targets)], ";")
end

"""
Return how a source file has changed since a cache was made, or `nothing` if Julia takes it for the same.

The answer is "missing", "never there", "changed", or "touched" if only its time has changed. Up to 1.10 Julia
goes by the time, and later by the content.
"""
function file_change(cache::String, file)
    path = file.filename
    ispath(path) || file.mtime != 0 || return "never there"
    ispath(path) || return startswith(Base.fixup_stdlib_path(path), Sys.STDLIB) ? nothing : "missing"
    if file.mtime < 0
        content = isdir(path) ? join(readdir(path)) : read(path)
        return Base._crc32c(content) == file.hash ? nothing : "changed"
    end
    now, before = mtime(path), file.mtime
    (now in (before, floor(before), ceil(before), 1.0) || abs(now - before) < 1e-6) && return nothing
    kept = try
        Base.read_dependency_src(cache, path)
    catch  # the cache has no copy of a file that the package only depends on
        nothing
    end
    return kept !== nothing && kept == read(path, String) ? "touched" : "changed"
end

"Compute what `Base.get_preferences_hash` would give for these values."
function preferences_hash(values::Vector{Any})
    result = UInt(0)
    for value in values
        value === nothing || (result = hash(value, result))
    end
    return UInt64(result)
end

"Return whether this Julia goes on using a cache when a preference that was not set becomes `false`."
overlooks_false() = isdefined(Base, :get_preferences_hash) && preferences_hash(Any[false]) == preferences_hash(Any[])

"""
Read the preferences from the TOML text in a header. Each row has a package's UUID, a name, and a value or
`nothing`.
"""
function saved_preferences(text::String)
    tables, rows = Base.TOML.parse(Base.TOML.Parser{nothing}(text)), Any[]
    for (uuid, names) in pop!(tables, "unset", Dict{String,Any}()), name in names
        push!(rows, (Base.UUID(uuid), name, nothing))
    end
    for (uuid, values) in tables, (name, value) in values
        push!(rows, (Base.UUID(uuid), name, value))
    end
    return rows
end

"Return the keywords of the `compilecache` that takes a package's source."
function compilecache_keywords()
    longest = argmax(method -> method.nargs, collect(methods(Base.compilecache)))
    return Base.kwarg_decl(longest)
end

"Precompile a package in a process that loads the file `first` before it. An extension may load the `extensions`."
function precompile_after(first::String, id::Base.PkgId, extensions, output::IO)
    known = compilecache_keywords()
    options = Any[:flags => `-L $first`, :loadable_exts => extensions, :isext => extensions !== nothing]
    filter!(option -> option.first in known, options)
    return Base.compilecache(id, load_spec(id, Base.locate_package(id)), output, output, false; options...)
end

"""
Make Julia's precompiling processes load the file `first`, on Julia 1.10, whose `compilecache` takes no flags for
them.
"""
function allow_loading_first(first::String)
    :flags in compilecache_keywords() && return
    world = Base.get_world_counter()
    usual(; options...) = Base.invoke_in_world(world, Base.julia_cmd; options...)
    @eval Base.julia_cmd(; options...) = Cmd(String[$usual(; options...).exec; "-L"; $first])
end

"Whether loading a stale package precompiles every stale one that its manifest entry leads to, imported or not."
const PRECOMPILES_ALL_LISTED = isdefined(Base, :disable_parallel_precompile) && isdefined(Base, :require_stdlib)
