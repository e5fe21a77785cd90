"A kind of string for brand names, which keep their own capitals."
module Labels

struct Label <: AbstractString
    text::String
end

Base.titlecase(label::Label) = label.text

end
