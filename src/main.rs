fn main() -> std::process::ExitCode {
    scree::command_line()
}
