# Keep the call sites and the verdicts of a recording, and use them again if the next recording is the same.
#
# A kept file has a checksum, then all that its answer depends on, and then the answer. The answer is used only if
# that middle part is equal to this recording's, byte for byte.

"""
Return all that the search for call sites depends on. That is the capture so far, the build of every loaded package
and of Julia, Julia's options, what the packages defined as they loaded, and the time for the search.
"""
function inputs_of_search(draft::Draft)
    lines = String[json_object(draft.run), json(draft.request.site_seconds), options_text()]
    for mod in Base.loaded_modules_array()
        push!(lines, String(nameof(mod)) * " " * build_text(mod) * " " * string(hash_of_globals(mod)))
    end
    append!(lines, methods_made_while_loading(draft))
    return append!(Vector{UInt8}(json(lines)), findings_json(draft))
end

"Return a hash of what inference can know of a package's globals: their types, and the values of plain constants."
function hash_of_globals(root::Module)
    result = UInt(0)
    (root === Base || root === Core || root === SnoopCollapse) && return result
    for mod in (root === Main ? Module[Main] : modules_in(root)), name in defined_names(mod)
        value = getglobal(mod, name)
        is_plain = isconst(mod, name) && isbitstype(typeof(value)) && !(value isa Ptr)
        result = hash(objectid(is_plain ? value : typeof(value)), result)
    end
    return result
end

"""
Return a hash of each method that no package's image has, such as one that an `__init__` defines. Its code itself is
not kept, since it could hold a secret from the environment.
"""
function methods_made_while_loading(draft::Draft)
    recording, lines = draft.tables.recording, String[]
    each_method() do method
        (method isa Method && method.primary_world > recording.first_world && !is_in_image(method)) || return
        # The statements are printed one by one, since the runtime prints an array with its address.
        result, statements = hash(runtime_text(method.sig)), lowered(method)
        for i in 1:length(statements)
            result = hash(runtime_text(statements[i]), result)
        end
        push!(lines, string(result))
    end
    return sort!(lines)
end

checksum(bytes::Vector{UInt8}, from::Int) = string(Base._crc32c(bytes[from:end]); base = 16, pad = 8)

"Return the answer that `file` keeps for these inputs, or `nothing`."
function kept_answer(file::String, inputs::Vector{UInt8})
    bytes = isfile(file) ? read(file) : UInt8[]
    heading = Vector{UInt8}(string(length(inputs); pad = 12))
    last = 8 + length(heading) + length(inputs)
    length(bytes) > last && bytes[9:last] == vcat(heading, inputs) || return nothing
    return String(bytes[1:8]) == checksum(bytes, 9) ? bytes[(last + 1):end] : nothing
end

function keep_answer(file::String, inputs::Vector{UInt8}, answer::Vector{UInt8})
    content = vcat(Vector{UInt8}(string(length(inputs); pad = 12)), inputs, answer)
    return write_atomically(file, vcat(Vector{UInt8}(checksum(content, 1)), content))
end

"""
Add the call sites from `file` if it has them, and otherwise search for them and keep them there.

Code of the user's could do anything, so this is only for a recording that loads packages and runs nothing else.
A file that cannot be read or written only costs time.
"""
function add_sites_once!(draft::Draft, graph::Graph, folder::String, file::String)
    began, ignored = time(), Gaps()
    inputs = @guarded ignored "kept" nothing inputs_of_search(draft)
    answer = inputs === nothing ? nothing : @guarded ignored "kept" nothing kept_answer(file, inputs)
    if answer !== nothing
        draft.sites = "complete"
        empty!(draft.pending)
        push!(draft.timings, "sites" => json(time() - began))
        return write_draft(draft, answer)
    end
    add_sites!(draft, graph, folder)
    is_whole = draft.sites == "complete" && isempty(draft.tables.gaps) && time() - began < draft.request.site_seconds &&
        get(draft.fields, "unjudged", "[]") == "[]"
    is_whole && inputs !== nothing && @guarded ignored "kept" nothing keep_answer(file, inputs, findings_json(draft))
    return nothing
end
