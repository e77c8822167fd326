fn main() -> std::process::ExitCode {
    levpro::cli::run()
}
