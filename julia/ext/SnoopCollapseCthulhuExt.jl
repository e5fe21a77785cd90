# Let Cthulhu's `ascend` walk a group's tree. Julia clears an instance's backedges when it invalidates it, so the
# callers have to come from the report.
module SnoopCollapseCthulhuExt

import Cthulhu
using SnoopCollapse: CallTree, Group, as_ours, call_tree

"What Cthulhu keeps for one row. It needs one type for all rows, and asks for the row's `instance` once it is chosen."
struct Row
    call::Any
end

Cthulhu.ascend(group::Group; keywords...) = Cthulhu.ascend(as_ours(() -> call_tree(group))::CallTree; keywords...)

Cthulhu.backedges(tree::CallTree) = tree.callers
Cthulhu.instance(tree::CallTree) = Row(tree.call)
Cthulhu.instance(row::Row) = row.call
Cthulhu.method(row::Union{CallTree,Row}) = row.call isa Core.MethodInstance ? row.call.def : nothing
Cthulhu.specTypes(row::Union{CallTree,Row}) = row.call isa Core.MethodInstance ? row.call.specTypes : row.call

end
