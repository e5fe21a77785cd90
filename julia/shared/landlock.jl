# Have the kernel keep this thread, and the processes that it starts, from changing files. That holds for C
# libraries too. It needs Landlock, as Linux 6.2 has it; elsewhere nothing is forbidden. The numbers are those of
# linux/landlock.h.

const WRITING = UInt64(0x7ff2)

# These are the rights to empty a file, remove it or move it. Without them new files can still be made, and others
# added to.
const DESTROYING = UInt64(0x6030)

function forbid_outside(folders, accesses::UInt64)
    Sys.islinux() || return
    create_ruleset, add_rule, restrict_self, no_new_privileges = 444, 445, 446, 38
    ccall(:syscall, Clong, (Clong, Clong, Clong, Clong), create_ruleset, 0, 0, 1) >= 3 || return
    ruleset = ccall(:syscall, Clong, (Clong, Ref{UInt64}, Clong, Clong), create_ruleset, accesses, 8, 0)
    for folder in folders
        rule = (accesses, Int64(ccall(:open, Cint, (Cstring, Cint), folder, 0)))
        ccall(
            :syscall,
            Clong,
            (Clong, Clong, Clong, Ref{Tuple{UInt64,Int64}}, Clong),
            add_rule,
            ruleset,
            1,
            rule,
            0
        )
    end
    ccall(:prctl, Cint, (Cint, Clong, Clong, Clong, Clong), no_new_privileges, 1, 0, 0, 0)
    systemerror("landlock", ccall(:syscall, Clong, (Clong, Clong, Clong), restrict_self, ruleset, 0) != 0)
end
