"""
Return what Julia's functions take for a package's `source`. Where a package can choose its syntax, that choice is
part of it.
"""
load_spec(id::Base.PkgId, source::String) =
    @static isdefined(Base, :PkgLoadSpec) ? Base.locate_package_load_spec(id) : source
