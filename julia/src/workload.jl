workload_json!(tables::Tables, run) = "null"
