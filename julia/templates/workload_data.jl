
    for file in [__FILES__]
        mkpath(dirname(joinpath(folder, file)))
        write(joinpath(folder, file), read(joinpath(dirname(@__DIR__), file)))
    end
