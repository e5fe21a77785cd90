# Keep users' data out of what is saved. This is the only filter for that. A program can make a type of anything
# that it reads, as a table does of its columns' names. A value in a type is taken for such data unless Julia or a
# loaded package has it in its source.

"The filter's state: what is known to be code, and what has been hidden so far."
mutable struct DataFilter
    # The folders with Julia's and the packages' source that have not been read yet.
    const folders::Vector{String}
    # The source that has been read.
    const sources::Vector{String}
    # The user's own code, in which the names of its functions and types must stand. It is `nothing` for a REPL or a
    # notebook: their code is in no file, so any name is taken to be written there.
    const own_code::Union{Nothing,Vector{String}}
    # Whether the files that define Main's methods have been added to `own_code`.
    has_included_files::Bool
    # Whether only packages were loaded, so that no code had any input.
    const only_loads::Bool
    const in_sources::Dict{String,Bool}
    const types_with_data::IdDict{Any,Bool}
    # A number for each hidden value or name, so that different ones still read differently.
    const numbers::IdDict{Any,Int}
end

function DataFilter(packages::Packages, own_code::Union{Nothing,Vector{String}}, only_loads::Bool)
    folders = String[julia_file("JuliaSyntax"), julia_file("base")]
    for package in packages.list
        isempty(package.folder) || package.name == "SnoopCollapse" ||
            push!(folders, package.folder * "ext", package.folder * "src")
    end
    return DataFilter(
        folders, String[], own_code, false, only_loads, Dict{String,Bool}(), IdDict{Any,Bool}(), IdDict{Any,Int}())
end

"The filter that printing goes through while a capture is written."
const FILTER = Ref{Union{Nothing,DataFilter}}(nothing)

is_word_byte(byte::UInt8) = byte >= 0x80 || byte == 0x5f || 0x30 <= byte <= 0x39 || 0x61 <= byte | 0x20 <= 0x7a

"Return whether `word` stands in `text`, and not only as a part of a longer word."
function has_word(text::String, word::String)
    isempty(word) && return true
    is_apart(inside::UInt8, at::Int) =
        !(is_word_byte(inside) && 1 <= at <= sizeof(text) && is_word_byte(codeunit(text, at)))
    from = 1
    GC.@preserve text while true
        found = ccall(:strstr, Ptr{UInt8}, (Ptr{UInt8}, Ptr{UInt8}), pointer(text, from), word)
        found == C_NULL && return false
        from = Int(found - pointer(text)) + 2
        is_apart(codeunit(word, 1), from - 2) && is_apart(codeunit(word, sizeof(word)), from - 1 + sizeof(word)) &&
            return true
    end
end

"Return whether Julia or a loaded package has `word` in its source. Folders are read only until it is found."
function is_in_sources(filter::DataFilter, word::String)
    get!(filter.in_sources, word) do
        '\0' in word && return false
        searched = 0
        while true
            while searched < length(filter.sources)
                has_word(filter.sources[searched += 1], word) && return true
            end
            isempty(filter.folders) && return false
            foreach(file -> push!(filter.sources, read(file, String)), julia_files_in(pop!(filter.folders)))
        end
    end
end

function is_in_own_code(filter::DataFilter, word::String)
    code = filter.own_code
    (code === nothing || any(text -> has_word(text, word), code)) && return true
    filter.has_included_files && return false
    filter.has_included_files = true
    files = Set{Symbol}()
    each_method(method -> method isa Method && Base.moduleroot(method.module) === Main && push!(files, method.file))
    for file in files
        isabspath(String(file)) && is_written_by_hand(String(file)) && push!(code, read(String(file), String))
    end
    return is_in_own_code(filter, word)
end

"""
Return whether the name of a type, a function, a module or a variable comes from code.

`definition` is the object that has the name. If that was precompiled, a package made it. Julia puts a # between
the parts of a name that it generates.
"""
function is_from_code(filter::DataFilter, name::Symbol, @nospecialize(definition))
    (filter.only_loads || definition !== nothing && is_in_image(definition)) && return true
    for part in split(String(name), '#')
        word = String(lstrip(part, '@'))
        is_counter = sizeof(word) <= 5 && all(isdigit, lstrip(word, 's')) && '#' in String(name)
        is_counter || is_in_own_code(filter, word) || is_in_sources(filter, word) || return false
    end
    return true
end

is_from_code(filter::DataFilter, mod::Module) =
    parentmodule(mod) === mod || is_from_code(filter, nameof(mod), mod) && is_from_code(filter, parentmodule(mod))

"Numbers below this, single characters and short tuples of those say too little to be anybody's data."
const SMALL_NUMBER = 1000

"""
Return whether a value that is a type's parameter is the user's data.

In a type that `was_precompiled` only a symbol can be, since a package may have made that from a preference.
"""
function is_data(filter::DataFilter, @nospecialize(value), was_precompiled::Bool)::Bool
    value isa Symbol && return !is_in_sources(filter, String(value))
    value isa Module && return !is_from_code(filter, value)
    value isa Type && return holds_data(filter, value)
    type = typeof(value)
    if isprimitivetype(type)
        (was_precompiled || Core.sizeof(type) == 1 || value isa Char) && return false
        value isa Float64 && return !is_in_sources(filter, string(value))
        bytes = bytes_of(value)
        Core.sizeof(type) > 8 && return any(byte -> byte != 0, bytes)
        number = value isa Int ? abs(value) : foldl((sum, byte) -> sum << 8 | byte, bytes; init = 0)
        return !(0 <= number < SMALL_NUMBER || is_in_sources(filter, string(number)))
    end
    value isa Tuple || !holds_data(filter, type) || return true
    others = 0
    for i in 1:nfields(value)
        isdefined(value, i) || continue
        is_data(filter, getfield(value, i), was_precompiled) && return true
        others += isprimitivetype(typeof(getfield(value, i)))
    end
    return others > 4 && !was_precompiled
end

"Return the bytes of a primitive value, with the most significant first."
bytes_of(@nospecialize(value)) =
    GC.@preserve value UInt8[unsafe_load(Ptr{UInt8}(address(value)), i) for i in Core.sizeof(typeof(value)):-1:1]

is_type_or_variable(@nospecialize(x)) = x isa Type || x isa TypeVar || x isa Core.TypeofVararg

"Return whether a type or a signature has any of the user's data in it."
function holds_data(filter::DataFilter, @nospecialize(x))::Bool
    x isa TypeVar && return false
    x isa Union && return holds_data(filter, x.a) || holds_data(filter, x.b)
    x isa Core.TypeofVararg && return isdefined(x, :T) && holds_data(filter, x.T)
    x isa UnionAll && return !is_from_code(filter, x.var.name, x.var) || holds_data(filter, x.var.lb) ||
           holds_data(filter, x.var.ub) || holds_data(filter, x.body)
    Base.isType(x) && return holds_data(filter, type_parameter(x))
    x isa DataType || return false
    haskey(filter.types_with_data, x) && return filter.types_with_data[x]
    found = !(is_from_code(filter, x.name.name, x.name) && is_from_code(filter, x.name.module))
    for i in 1:length(x.parameters)
        item = x.parameters[i]
        found = found || (is_type_or_variable(item) ? holds_data(filter, item) : is_data(filter, item, is_in_image(x)))
    end
    return filter.types_with_data[x] = found
end

"What is printed in place of the user's data."
struct Hidden
    text::String
end

hidden(filter::DataFilter, @nospecialize(data)) =
    Hidden("…#" * string(get!(filter.numbers, data, length(filter.numbers) + 1)))

"Return a type's parameter, or what stands for it if it is the user's data."
function shown_parameter(@nospecialize(item), type::DataType)
    filter = FILTER[]
    (filter === nothing || is_type_or_variable(item)) && return item
    return is_data(filter, item, is_in_image(type)) ? hidden(filter, item) : item
end

"""
Return a name, or what stands for it if a program made it from its data. `definition` is the object that has the
name.
"""
function shown_name(name::Symbol, @nospecialize(definition = nothing))
    filter = FILTER[]
    return filter === nothing || is_from_code(filter, name, definition) ? String(name) : hidden(filter, name).text
end
