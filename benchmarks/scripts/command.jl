# Count the words of some text: command.jl [--top N] [--lower] [TEXT...]
using ArgParse

function options(arguments)
    settings = ArgParseSettings(; prog = "command.jl", description = "Count words.")
    @add_arg_table! settings begin
        "--top", "-n"
        help = "how many words to list"
        arg_type = Int
        default = 3
        "--lower"
        help = "ignore case"
        action = :store_true
        "text"
        help = "what to count"
        nargs = '*'
        default = Any["the cat and The dog and the bird"]
    end
    return parse_args(arguments, settings)
end

function counts(words)
    found = Dict{String,Int}()
    foreach(word -> found[word] = get(found, word, 0) + 1, words)
    return sort!(collect(found); by = pair -> (-pair.second, pair.first))
end

function main()
    given = options(ARGS)
    text = join(given["text"], " ")
    for (word, count) in first(counts(split(given["lower"] ? lowercase(text) : text)), given["top"])
        println(rpad(word, 10), count)
    end
end

if abspath(PROGRAM_FILE) == @__FILE__
    main()
end
