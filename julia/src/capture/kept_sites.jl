# Keep the graph, the verdicts and the call sites of a recording, and use them again if the next one is the same.
#
# A kept file has all that its findings depend on, and they are used only if that is equal to this recording's, byte
# for byte. A file that cannot be read or written only costs time.

"The `file` that keeps a request's findings, and all that they depend on in this recording."
struct Kept
    file::String
    inputs::String
end

"""
Return where to keep the findings that are still to come, or `nothing`.

Code of the user's could do anything, so only a recording that loads packages and runs nothing else has them kept.
"""
function kept_for(draft::Draft, folder::Union{Nothing,String})
    setting = folder === nothing ? "" : joinpath(folder, "kept_sites")
    isfile(setting) && runs_no_code(draft.request) && "sites" in draft.pending && isempty(draft.tables.gaps) ||
        return nothing
    return @guarded Gaps() "kept" nothing Kept(read(setting, String), inputs_of_findings(draft))
end

"""
Return all that the later stages depend on. That is the capture so far, the build of every loaded package and of
Julia, Julia's options, the time for the search, and what happened as the packages loaded.
"""
function inputs_of_findings(draft::Draft)
    lines = String[json_object(draft.run), json(draft.request.site_seconds), options_text()]
    for mod in Base.loaded_modules_array()
        push!(lines, String(nameof(mod)) * " " * build_text(mod) * " " * string(hash_of_globals(mod)))
    end
    append!(lines, methods_changed_while_loading(draft.tables.recording))
    is_quick(draft.tables.recording) && push!(lines, string(hash_of_validity(draft.tables)))
    return json(lines) * join(findings_json(draft))::String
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
Return a hash of each method that no package's image has, such as one that an `__init__` defines, and of each that
was deleted. The code itself is not kept, since it could hold a secret from the environment.
"""
function methods_changed_while_loading(recording::Recording)
    lines = String[]
    each_method(method -> method isa Method && add_if_changed!(lines, method, recording))
    return sort!(lines)
end

function add_if_changed!(lines::Vector{String}, method::Method, recording::Recording)
    is_new = method.primary_world > recording.first_world && !is_in_image(method)
    is_new || was_removed(method, recording.last_world) || return nothing
    # The statements are printed one by one, since the runtime prints an array with its address.
    result, statements = hash(runtime_text(method.sig)), is_new ? lowered(method) : Any[]
    for i in 1:length(statements)
        result = hash(runtime_text(statements[i]), result)
    end
    push!(lines, string(result))
    return nothing
end

"""
Return a hash of the worlds in which code is valid, for the packages' precompiled code and for what the load
compiled, and of the worlds in which globals were redefined. No log has those where the images are read instead.
"""
function hash_of_validity(tables::Tables)
    result, recording = UInt(0), tables.recording
    with_worlds(code::CodeInstance, seed::UInt) = hash(code.max_world, hash(code.min_world, seed))
    for image in tables.packages.images
        part = hash(nameof(image.root))
        for object in (image.root === SnoopCollapse ? Any[] : objects_in(image, CodeInstance))
            part = with_worlds(object::CodeInstance, part)
        end
        result += part
    end
    for i in 1:length(recording.inferred)
        code = recording.inferred[i]
        code isa CodeInstance && (result = with_worlds(code, hash(runtime_text(instance_of(code).specTypes), result)))
    end
    return result + hash_of_redefinitions(recording.first_world)
end

"""
Write the capture with the kept findings, if they are for this recording, and return whether they were. The time
that the load spent on recompiling is this recording's own.
"""
function reuse_findings!(draft::Draft, kept::Kept)
    began = time()
    lines = @guarded Gaps() "kept" nothing read_kept(kept.file)
    (lines !== nothing && lines[1] == kept.inputs) || return false
    rows = Int[row::Int for row in read_json(Vector{UInt8}(lines[2]))::Vector{Any}]
    draft.fields["load_costs"] = load_costs_json(rows, draft.tables.recording.inferred)
    draft.sites = "complete"
    empty!(draft.pending)
    push!(draft.timings, "sites" => json(time() - began))
    write_draft(draft, [lines[3]])
    return true
end

"""
Keep the findings, if they are whole.

The file has four lines: the inputs, the rows that the load recompiled, the findings, and a checksum of those.
"""
function keep_findings(draft::Draft, kept::Kept)
    draft.sites == "complete" && isempty(draft.tables.gaps) && get(draft.fields, "unjudged", "[]") == "[]" ||
        return nothing
    parts = vcat(String[kept.inputs, "\n", json(draft.recompiled), "\n"], findings_json(draft))
    @guarded Gaps() "kept" nothing write_atomically(kept.file, vcat(parts, String["\n", checksum(parts)]))
    return nothing
end

"Return the first three lines of a kept file, or `nothing` if it is damaged. This throws if there is no such file."
function read_kept(file::String)
    lines = readlines(file)
    return length(lines) == 4 && checksum(String[lines[1], "\n", lines[2], "\n", lines[3]]) == lines[4] ? lines : nothing
end

function checksum(parts::Vector{String})
    result = UInt32(0)
    for part in parts
        result = Base._crc32c(part, result)
    end
    return string(result)
end
