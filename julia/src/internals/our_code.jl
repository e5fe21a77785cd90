# Tell our own compiled code from the user's. In a REPL one report is shown before the next recording is made, and
# that recording may invalidate what Julia compiled for the report. That is no loss of the user's.

"The code that Julia has inferred at run time for our own functions. Most of it is for methods of Base."
const OUR_CODE = IdDict{Any,Nothing}()

"Julia adds to this list while `as_ours` runs. It is a constant, since Julia does not protect it from the collector."
const INFERRED_FOR_US = Any[]

const IS_LISTING = Ref(false)

function list_inferred_for_us(on::Bool)
    IS_LISTING[] = on
    @static if isdefined(Core.Compiler, :track_newly_inferred)  # up to Julia 1.11
        ccall(:jl_set_newly_inferred, Cvoid, (Any,), INFERRED_FOR_US)
        Core.Compiler.track_newly_inferred.x = on
    elseif hasfield(CodeInstance, :time_infer_self)
        ccall(:jl_set_newly_inferred, Cvoid, (Any,), on ? INFERRED_FOR_US : nothing)
    end
    return nothing
end

"Run `action`, and note as ours all the code that Julia infers meanwhile."
function as_ours(@nospecialize(action))
    # Julia has one list of inferred code, which a recording and a precompiling process need for themselves.
    (IS_LISTING[] || is_recording() || ccall(:jl_generating_output, Cint, ()) == 1) && return Base.invokelatest(action)
    list_inferred_for_us(true)
    try
        return Base.invokelatest(action)
    finally
        list_inferred_for_us(false)
        for i in 1:length(INFERRED_FOR_US)
            OUR_CODE[INFERRED_FOR_US[i]] = nothing
        end
        empty!(INFERRED_FOR_US)
    end
end

"""
Return whether some code was compiled for us: into our package's image, for our own functions at run time, or for
our types, as the REPL does to display a report.
"""
function is_ours(packages::Packages, instance::MethodInstance, code::CodeInstance)
    image_owner(packages, code) === package_of(packages, SnoopCollapse) && return true
    return !isempty(OUR_CODE) && (haskey(OUR_CODE, code) || has_type_of(SnoopCollapse, instance.specTypes, IdDict{Any,Bool}()))
end
