# Write the `example` as the body of a `let` in the package `name`, if its names mean the same there.
module SnoopCollapseWorkloadBlock
include("../shared/interpreted.jl")
include("../shared/request.jl")
include("../shared/reply.jl")

"The names whose meaning depends on where and how the code is run."
const OF_A_SCRIPT = Symbol.(["@__DIR__", "@__FILE__", "@__MODULE__", "@main", "PROGRAM_FILE", "ARGS", "Main"])

without_lines(code) =
    code isa Expr ?
    Expr(code.head, [without_lines(part) for part in code.args if !(part isa LineNumberNode)]...) : code

statements(text) = without_lines(Meta.parseall(text)).args

is_loading(code) = code isa Expr && code.head in (:using, :import)

symbols(code) =
    code isa Symbol ? [code] : code isa Expr ? reduce(vcat, symbols.(code.args); init = Symbol[]) : Symbol[]

function means_the_same(name, script::Module, package::Module)
    name in OF_A_SCRIPT && return false
    return !isdefined(script, name) ||
           isdefined(package, name) && getglobal(package, name) === getglobal(script, name)
end

attempt() do
    example, package = setting("example"), Base.require(Main, Symbol(setting("name")))
    interpret_base()
    loading, body = filter(is_loading, statements(example)), filter(!is_loading, statements(example))
    script = Core.eval(Main, :(module Example end))
    foreach(code -> Core.eval(script, code), loading)
    all(name -> Base.invokelatest(means_the_same, name, script, package), symbols(Expr(:block, body...))) ||
        return reply(nothing)
    lines = filter(line -> !any(is_loading, statements(line)), readlines(IOBuffer(example)))
    block = strip(join([isempty(line) ? "" : setting("indent") * line for line in lines], "\n"), '\n')
    # A line that was taken out, or indented, may have been part of a string.
    reply(statements(block) == body ? block : nothing)
end
exit()  # before Julia calls a `main` that a package exports

end
