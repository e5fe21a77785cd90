# A workload loads it. It reads a preference while it precompiles.
module CheckAlone

Base.record_compiletime_preference(Base.PkgId(CheckAlone).uuid, "level")

end
