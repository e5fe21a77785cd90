module __NAME__

__BODY__

"Run a block's statements one by one at the top level of this module, as a script's are run."
macro __MACRO__(block)
    return :(Core.eval($(@__MODULE__), $(QuoteNode(Expr(:toplevel, block.args...)))))
end

include(__PRECOMPILE__)

end
