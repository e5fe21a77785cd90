using Test
using SnoopCollapse
using SnoopCollapse: call_text, type_text, json, packages_in, rightful_owners, Packages

is_on() = SnoopCollapse.LOAD_LOG !== nothing && SnoopCollapse.LOAD_LOG._jl_debug_method_invalidation[] !== nothing

@noinline callee(x) = 1
caller(xs) = callee(xs[1])
struct Own end

@testset "SnoopCollapse" begin
    @testset "types read as Julia prints them" begin
        for type in (Int, Vector{Int}, Vector, Matrix{<:Real}, Dict{String}, Union{Nothing,Int}, Union{}, Tuple, Tuple{},
                     NTuple{4,Int}, Tuple{Int,Vararg{String}}, Type{<:Real}, Val{:a}, Val{(1, true)}, typeof(sin),
                     Base.RefValue{Any}, BitVector, Array{Int,3}, Pair{T,T} where T<:Real)
            @test type_text(type) == repr(type)
        end
        @test call_text(Tuple{typeof(convert),Type{T},Vararg{T}} where T) == "convert(::Type{T}, ::T...) where T"
        @test call_text(Tuple{Type{Vector{Int}},Int}) == "Vector{Int64}(::Int64)"
        doubling = foldl((type, _) -> Pair{type,type}, 1:14; init = Int)
        @test sizeof(type_text(doubling)) < 2 * SnoopCollapse.LONGEST_TYPE
    end

    @test json("a\"\\\n\xffé") == "\"a\\\"\\\\\\u000a\\\\xffé\""
    @test packages_in("using A, B.C; import D: e; import F as G; using .H, Base; :(using I)") == ["A", "B", "D", "F"]

    @testset "the command's JSON is read" begin
        text = replace(raw"{'a':[1,-2.5e-3,true,false,null,[],{}],'b':'é\'\n\u001b1\\n$','c':{'d':''}}", '\'' => '"')
        fields = SnoopCollapse.read_json(Vector{UInt8}(text))
        @test fields.a[1:6] == Any[1, -0.0025, true, false, nothing, []] && isempty(propertynames(fields.a[7]))
        @test (fields.b, fields["c"].d) == ("é\"\n\e1\\n\$", "")
        @test_throws "The fields are a, b, c" fields.e
    end

    @test SnoopCollapse.exact("a\xff") == "61ff"

    @testset "shared work is all done when it returns, whatever throws" begin
        done = fill(false, 1000)
        SnoopCollapse.share_work(length(done), true) do i, thread
            i % 7 == 0 && error("planted")
            thread == 2 && i < 50 && Libc.systemsleep(0.01)
            done[i] = true
        end
        @test done == [i % 7 != 0 for i in 1:1000]
    end

    @testset "source lines are those that Julia reads" begin
        for text in ("", "\n", "a", " a\t\r\n\r\né \n", "\ufeffa\n\n\xff b\xc3\n c")
            expected = [strip(line, [' ', '\t']) for line in readlines(IOBuffer(text))]
            @test SnoopCollapse.trimmed_lines(text) == expected
        end
    end

    @testset "modules" begin
        outer = Core.eval(Main, :(module Outer; module Inner; const Again = Base; end; end))
        inner = Base.invokelatest(getglobal, outer, :Inner)
        @test Base.invokelatest(SnoopCollapse.modules_in, outer) == [outer, inner]
        @test SnoopCollapse.is_within(inner, outer) && !SnoopCollapse.is_within(outer, inner)
    end

    @testset "signatures" begin
        too_wide = Tuple{typeof(abs),Complex{T}} where T
        @test !(too_wide <: Tuple{Any,Complex})
        @test SnoopCollapse.within_bounds(too_wide) <: Tuple{Any,Complex}
        @test SnoopCollapse.has_open_parameters(Tuple{typeof(abs),Complex})
        @test !SnoopCollapse.has_open_parameters(Tuple{typeof(abs),Real,ComplexF64})
    end

    @testset "piracy" begin
        for (definition, expected) in (
            :(Base.ndigits(::Val{1}) = 0) => true,
            :(Base.ndigits(::Union{Own,Val{2}}) = 0) => true,
            :(Base.ndigits(::Vector{Own}) = 0) => false,
            :(Base.ndigits(::Type{<:Own}) = 0) => false,
            :(Base.ndigits(::Val{:mine}) = 0) => false,
            :(Base.ndigits(::Val{(Own(),)}) = 0) => false,
            :(Base.ndigits(::Val{(1, 2)}) = 0) => true,
            :(Own(::Int) = 0) => false,
        )
            Core.eval(@__MODULE__, definition)
            candidates = Base.invokelatest(methods, Core.eval(@__MODULE__, definition.args[1].args[1]))
            @test (rightful_owners(Packages(), argmax(method -> method.primary_world, collect(candidates))) !== nothing) == expected
        end
    end

    @testset "the hook is off after a failure, and nesting is refused" begin
        precompile(caller, (Vector{Any},))
        recording = SnoopCollapse.record(@__MODULE__, :(@snoopr 1))
        @test occursin("cannot be nested", SnoopCollapse.error_message(recording.problem))
        @eval callee(::Int) = 2
        @test isempty(recording.logmeths)
        @test !is_on()
    end

    SnoopCollapse.HAS_EDGES && @testset "the copy of rejected code has the same statements" begin
        @eval @noinline far(x) = rand() + x
        @eval near(x) = far(x) + 1
        precompile(near, (Int,))
        instance = only(Base.specializations(only(methods(near))))
        code, world = instance.cache, SnoopCollapse.next_world()
        SnoopCollapse.insert_copy!(code, world)
        copy = only(filter(other -> other.max_world == world, SnoopCollapse.cached_code(instance)))
        @test copy.edges === code.edges && !isempty(code.edges)
        @test string(Base._uncompressed_ir(copy, copy.inferred).code) == string(Base._uncompressed_ir(code, code.inferred).code)
    end

    @testset "what was precompiled is told from what was not" begin
        @test SnoopCollapse.is_in_image.([Base, Test, Vector{Int}, @__MODULE__().callee, Val{1234567}]) == [1, 1, 1, 0, 0]
    end

    @testset "a failed write leaves nothing behind" begin
        folder = mktempdir()
        mkdir(joinpath(folder, "taken"))
        @test_throws Base.IOError SnoopCollapse.save(joinpath(folder, "taken"), @snoopr(1))
        @test_throws ArgumentError SnoopCollapse.save(joinpath(folder, "trees"), [1, 2])
        @test readdir(folder) == ["taken"]
    end
end
