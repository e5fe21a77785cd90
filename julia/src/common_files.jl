"The files that write a capture from Julia's log alone. SnoopCollapse.jl and small_recorder.jl both start with them."
const COMMON_FILES = [
    "internals/hook.jl",
    "record/evaluate.jl",
    "record/recording.jl",
    "capture/gaps.jl",
    "internals/runtime.jl",
    "internals/runtime_text.jl",
    "internals/loading.jl",
    "capture/garbage.jl",
    "capture/json.jl",
    "capture/typenames.jl",
    "packages/packages.jl",
    "packages/files.jl",
    "internals/bindings.jl",
    "internals/logs.jl",
    "capture/tables.jl",
    "packages/checksums.jl",
    "capture/run.jl",
    "capture/draft.jl",
    "record/stale.jl",
    "record/prepare.jl"
]
