//! A finished run, in as few words as a model needs.

use levpro_workspace::Workspace;
use levpro_workspace::jail::{Ending, Outcome, Policy};
use levpro_workspace::packages::{own_module, package_of_module};

use crate::wording::lines;

/// The output as printed, then any errors, then how the run ended unless it went well.
pub(super) fn describe(outcome: &Outcome, policy: &Policy) -> String {
    let errors = match outcome.stderr.trim_end() {
        "" => String::new(),
        errors => format!("stderr:\n{errors}"),
    };
    let ending = match outcome.ending {
        Ending::Exited(0) => String::new(),
        Ending::Exited(code) => format!("Exit status {code}."),
        Ending::OutOfTime => format!(
            "Timed out: stopped after {} s. Make it finish sooner, or pass a larger timeout_s.",
            policy.time_limit.as_secs()
        ),
        Ending::TooMuchOutput => "Stopped for too much output. Print less.".to_owned(),
    };
    lines([outcome.stdout.trim_end(), &errors, &ending])
}

/// In Python's words, or in those of a library that imports another only when it is needed.
fn missing_module(error: &str) -> Option<&str> {
    let (_, message) =
        error.split_once(": ").filter(|(kind, _)| ["ModuleNotFoundError", "ImportError"].contains(kind))?;
    let openings = ["No module named '", "Missing optional dependency '", "`Import "];
    let named = openings.iter().find_map(|opening| message.strip_prefix(opening));
    let subject =
        || message.split_once(" is required").map(|(name, _)| name).filter(|name| !name.contains(' '));
    named.or_else(subject)?.split(['.', '\'', '`']).next()
}

/// Advice for the failures that the sandbox itself causes, which a traceback does not explain.
pub(super) fn advice(
    outcome: &Outcome,
    policy: &Policy,
    workspace: &Workspace,
    on_copy: bool,
) -> Option<String> {
    if outcome.succeeded() {
        return None;
    }
    let last = outcome.stderr.trim_end().lines().last()?;
    let mentions = |signs: &[&str]| signs.iter().any(|sign| last.contains(sign));
    if let Some(module) = missing_module(last) {
        Some(advice_on_module(module, workspace))
    } else if mentions(&["pip: not found", "pip: command not found", "No module named pip"]) {
        Some("Use the install_library tool to install packages.".into())
    } else if mentions(&["MemoryError"]) {
        Some(format!("Memory is limited to {} GiB. Work on less data at a time.", policy.memory_bytes >> 30))
    } else if mentions(&["EOFError"]) {
        Some("Nobody can type input here. Put the values in the code.".into())
    } else if outcome.stderr.contains("SemLock") {
        Some("multiprocessing does not work in this jail. Use threads or a plain loop.".into())
    } else if on_copy && mentions(&["Read-only file system", "Permission denied"]) {
        Some("Use relative paths. Files that are read-only, ignored or very large cannot be written; write to a new name.".into())
    } else if mentions(&["Read-only file system", "Permission denied"]) {
        Some("Code can read workspace files but not change them. Use relative paths, and write to a new file name.".into())
    } else if mentions(&["name resolution", "Network is unreachable", "urlopen error", "ConnectionError"]) {
        Some("Code has no network access.".into())
    } else {
        None
    }
}

/// The well-known package whose absence made the run fail.
pub(super) fn missing_package(outcome: &Outcome, workspace: &Workspace) -> Option<String> {
    let module = missing_module(outcome.stderr.trim_end().lines().last()?)?;
    if own_module(workspace, module).is_some() { None } else { package_of_module(module).map(Into::into) }
}

fn advice_on_module(module: &str, workspace: &Workspace) -> String {
    if let Some(path) = own_module(workspace, module) {
        let folder = path.rsplit_once('/').map_or(".", |(folder, _)| folder);
        format!(
            "{module} is the workspace's own {path}, not a package. Import it after sys.path.insert(0, {folder:?})."
        )
    } else if let Some(package) = package_of_module(module) {
        format!("Call install_library with {{\"name\": \"{package}\"}}, then run the code again.")
    } else {
        format!("{module} is not a well-known package. Do without it, or ask the user which package has it.")
    }
}

#[cfg(test)]
mod tests {
    use super::missing_module;

    #[test]
    fn a_missing_module_is_found_however_its_absence_is_put() {
        for (error, module) in [
            ("ModuleNotFoundError: No module named 'yaml.loader'", Some("yaml")),
            ("ImportError: matplotlib is required for plotting when the default backend", Some("matplotlib")),
            ("ImportError: Missing optional dependency 'openpyxl'.  Use pip", Some("openpyxl")),
            ("ImportError: `Import xlrd` failed.", Some("xlrd")),
            ("ImportError: cannot import name 'x' from 'os'", None),
            ("ValueError: name is required", None),
        ] {
            assert_eq!(missing_module(error), module, "{error}");
        }
    }
}
