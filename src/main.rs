fn main() -> std::process::ExitCode {
    inkfall::cli::main()
}
