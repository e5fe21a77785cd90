# Ask Julia about code loading: its precompile caches, and the packages that its own image holds.

"Return whether loading `id` would use caches that are already there."
function is_precompiled(id::Base.PkgId, path::String)
    Base.in_sysimage(id) && return true
    @static if isdefined(Base, :isprecompiled)
        return Base.isprecompiled(id)
    else
        usable(dependency) =
            dependency isa Module || let (source, key, build) = dependency::Tuple{String,Base.PkgId,UInt128}
                any(
                    cache -> Base.stale_cachefile(key, build, source, cache) !== true,
                    Base.find_all_in_cache_path(key)
                )
            end
        return any(Base.find_all_in_cache_path(id)) do cache
            state = Base.stale_cachefile(path, cache)
            state !== true && all(usable, state[1])
        end
    end
end

"Return the library that has the native code of a loaded package's cache, or `nothing`."
function image_file(id::Base.PkgId)
    origin = get(Base.pkgorigins, id, nothing)
    (origin === nothing || origin.cachepath === nothing) && return nothing
    file = splitext(origin.cachepath::String)[1] * "." * Libdl.dlext
    return isfile(file) ? file : nothing
end

"""
Return the root module of the compiler. From 1.12 on that is a package of its own, though Julia does not list it
as loaded.
"""
compiler_root() = Base.moduleroot(Core.Compiler)

"Whether this Julia has a load-time log that we cannot find."
const LACKS_LOAD_LOG = HAS_EDGES && LOAD_LOG === nothing

"Return whether the rejected code must be read from the package images, since no log names it."
is_quick(recording::Recording) = HAS_EDGES && recording.log === nothing

"Return the id of the build that a root module was loaded from. Precompiling gives a package a new one."
build_text(mod::Module) = string(Base.module_build_id(mod); base = 16)

"Return those options of this Julia that change what it infers."
function options_text()
    options = Base.JLOptions()
    return json(Int[options.can_inline, options.check_bounds, options.opt_level, options.depwarn, options.fast_math])
end

"Mark some of our names as public, where Julia has that keyword. Its help warns of a name that is not."
declare_public(names::Symbol...) = VERSION >= v"1.11" && Core.eval(SnoopCollapse, Expr(:public, names...))

"Return whether this is a Julia that the tests do not run on, and whose self-check has not run."
lacks_self_check() = !IS_TESTED && self_check() === nothing
