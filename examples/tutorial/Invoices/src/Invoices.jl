"Prints an invoice. Its author has precompiled it, so that the first call is quick."
module Invoices

using Printf

struct Line
    name::AbstractString
    cents::Int
end

heading(line::Line) = titlecase(line.name)

function print_invoice(io::IO, lines::Vector{Line})
    for line in sort(lines; by = line -> (-line.cents, heading(line)))
        @printf(io, "%-20s %8.2f\n", heading(line), line.cents / 100)
    end
    @printf(io, "%-20s %8.2f\n", "Total", sum(line -> line.cents, lines) / 100)
end

invoice(lines::Vector{Line}) = sprint(print_invoice, lines)

example() = invoice([Line("green tea", 450), Line("apple pie", 625)])

example()

end
