# Cache files, as base/loading.jl reads and writes them. Julia 1.10 and later.

"The header of a cache file, or `nothing` if this Julia did not write it."
function cache_header(path::String)
    io = open(path)
    try
        checksum = Base.isvalid_cache_header(io)
        iszero(checksum) && return nothing
        parts = VERSION >= v"1.11-" ? Base.parse_cache_header(io, path) : Base.parse_cache_header(io)
        modules, files, required, _, preferences, preferences_hash, targets, flags = parts
        return Dict{Symbol,Any}(
            :build => UInt128(checksum) << 64 | (modules[1].second % UInt64),
            :includes => files[1],
            :imports => files[end],
            :required => required,
            :preferences => preferences,
            :preferences_hash => preferences_hash,
            :targets => targets,
            :flags => flags
        )
    finally
        close(io)
    end
end

"The version of the Julia that wrote a cache file, which any other can read too."
function written_by(path::String)
    words = split(String(open(io -> read(io, 200), path)), '\0')
    at = findfirst(word -> isascii(word) && occursin(r"^\d+\.\d+\.\d+", word), words)
    return startswith(words[1], "\xfbjli") && at !== nothing ? String(words[at]) : nothing
end

own_flags() = ccall(:jl_cache_flags, UInt8, ())

accepts_flags(flags::UInt8) =
    0 != @static VERSION >= v"1.11-" ? ccall(:jl_match_cache_flags, UInt8, (UInt8, UInt8), own_flags(), flags) :
                 ccall(:jl_match_cache_flags, UInt8, (UInt8,), flags)

"The options that a cache was made with and that this Julia does not accept, each with ours."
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

"The processors that a cache's code is for, if this Julia cannot run it."
function foreign_targets(targets::Vector{UInt8})
    (isempty(targets) || Base.check_clone_targets(targets) === nothing) && return nothing
    return join(String[target.name for target in Base.parse_image_targets(targets)], ";")
end

"""
"missing", "changed", or "touched" if only its time has; or `nothing` if Julia takes the file for the same.
Up to 1.10 Julia goes by the time, and later by the content.
"""
function file_change(cache::String, file)
    path = file.filename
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

"As `Base.get_preferences_hash`, for any values."
function preferences_hash(values::Vector{Any})
    result = UInt(0)
    for value in values
        value === nothing || (result = hash(value, result))
    end
    return UInt64(result)
end

"Precompile a package in a process that loads the file `first`. An extension may load the `extensions`."
function precompile_after(first::String, id::Base.PkgId, extensions, output::IO)
    source = Base.locate_package(id)
    VERSION >= v"1.11-" || return Base.compilecache(id, source, output, output, false)
    return Base.compilecache(id, source, output, output, false; flags = `-L $first`, loadable_exts = extensions)
end

"Julia 1.10 takes no flags for the process in which it precompiles."
function allow_loading_first(first::String)
    VERSION >= v"1.11-" && return
    world = Base.get_world_counter()
    usual(; options...) = Base.invoke_in_world(world, Base.julia_cmd; options...)
    @eval Base.julia_cmd(; options...) = Cmd(String[$usual(; options...).exec; "-L"; $first])
end
