# The workload runs whenever this package is precompiled, in the folder that it had.
module Workload
using __PACKAGES__
end

include("main.jl")

run_code(code) = task_local_storage(() -> include_string(Workload, code), :SOURCE_PATH, nothing)

run_file(file) = Base.include(Workload, file)

function run_program(file)
    setglobal!(Base, :PROGRAM_FILE, file)
    run_file(file)
    run_main(Workload)
end

@compile_workload cd(__FOLDER__) do
    __PARTS__
end
