# This is the package that stands for all those of a census. The setting `others` is its folder.
const OTHERS = Base.PkgId("OtherPackages")

"Make the census's package ready to load."
function prepare_others()
    push!(LOAD_PATH, setting("others"))
    # A depot has room for only one cache of a package with no UUID, so each census has a depot of its own.
    pushfirst!(DEPOT_PATH, joinpath(setting("others"), ".depot"))
    Base.isprecompiled(OTHERS) || (announce("census"); Base.compilecache(OTHERS))
end
