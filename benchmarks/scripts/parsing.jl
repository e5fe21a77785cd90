# List the headings and links of some Markdown as JSON: parsing.jl [FILE]
using CommonMark
import JSON

@enum Kind heading link

struct Entry
    kind::Kind
    text::String
    depth::Int
end

const SAMPLE = "# Title\n\nSee [one](a.md) and *[two](b.md)*.\n\n## Table\n\n| a | b |\n|---|---|\n| 1 | 2 |\n"

plain(node) = join(child.literal for (child, entering) in node if entering && child.t isa CommonMark.Text)

function entries(document)
    found = Entry[]
    for (node, entering) in document
        entering || continue
        node.t isa CommonMark.Heading && push!(found, Entry(heading, plain(node), node.t.level))
        node.t isa CommonMark.Link && push!(found, Entry(link, node.t.destination, 0))
    end
    return found
end

parser = Parser()
enable!(parser, TableRule())
document = parser(isempty(ARGS) ? SAMPLE : read(ARGS[1], String))
found = entries(document)
text = JSON.json([(; kind = string(entry.kind), entry.text, entry.depth) for entry in found], 2)
print(text)
println(sum(item -> item["depth"], JSON.parse(text)), " ", Set(found))
print(html(document))
