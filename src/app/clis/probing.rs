//! Probes CLIs side by side, keeps their answers, and decides whose scripts may run.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::inventory::Cli;
use crate::app::App;
use crate::app::events::Event;
use crate::clis::probe::{self, Probe, Prober, Probes};
use crate::clis::scripts::{Report, Scripts};
use crate::clis::shell::{Location, Shell};
use crate::error::{Error, Result};
use crate::sys::files;

const AT_ONCE: usize = 24;

struct Answers {
    report: Option<(PathBuf, Report)>,
    probe: Option<(PathBuf, Probe)>,
}

impl App {
    /// A command that answered is not asked again until its file changes, unless `refresh` says so.
    pub fn probe_clis(&self, clis: &[Cli], refresh: bool) -> Result<()> {
        let known = self.clis.probes.strict()?;
        let shell = Shell::new(&self.env);
        let prober = Prober { shell: &shell, folder: self.layout.store.join(".probe"), time_limit: probe::TIME_LIMIT };
        files::create_private_dir(&prober.folder)?;

        let done = AtomicUsize::new(0);
        let ask = |cli| {
            let answers = self.ask_cli(cli, &prober, Some(&*known).filter(|_| !refresh));
            let done = done.fetch_add(1, Ordering::Relaxed) + 1;
            self.events.emit(Event::Progress { task: "probe".to_owned(), done, total: clis.len() });
            answers
        };
        // These threads only wait, so they have a pool of their own.
        let pool = rayon::ThreadPoolBuilder::new().num_threads(clis.len().clamp(1, AT_ONCE)).build();
        let pool = pool.map_err(|error| Error::failed("io", error.to_string()))?;
        let answers: Vec<Answers> = pool.install(|| clis.par_iter().with_max_len(1).map(ask).collect());

        self.clis.probes.update(&self.lock()?, |probes| {
            for Answers { report, probe } in answers {
                probes.reports.extend(report);
                probes.commands.extend(probe);
            }
            probes.reports.retain(|folder, _| folder.exists());
            probes.commands.retain(|path, _| path.exists());
            Ok(())
        })
    }

    fn ask_cli(&self, cli: &Cli, prober: &Prober, known: Option<&Probes>) -> Answers {
        let scripts = cli.scripts().filter(|_| self.is_trusted(cli) != Some(false));
        let report = scripts.and_then(|scripts| Some((scripts.folder.clone(), scripts.report(prober)?)));
        let path = match cli.locate(prober.shell, report.as_ref().map(|(_, report)| report)) {
            // The trust covers a workspace's skill, not a file elsewhere that it points to.
            Location::Kept(path) if cli.guarded_scripts().is_some_and(|scripts| !scripts.holds(&path)) => None,
            location => location.path().map(PathBuf::from),
        };
        let has_answered = |path: &PathBuf| known.and_then(|k| k.current(path)).is_some_and(|p| !p.help.is_empty());
        let probe = path.filter(|path| !has_answered(path)).map(|path| (path.clone(), prober.probe(&path)));
        Answers { report, probe }
    }

    /// `None` where there is no script that needs the user's trust.
    pub fn is_trusted(&self, cli: &Cli) -> Option<bool> {
        let scripts = cli.guarded_scripts().filter(|scripts| scripts.state_script.is_some())?;
        let registry = self.clis.registry.get();
        let trusted = registry.trusted.get(&scripts.folder);
        Some(trusted.is_some_and(|digest| scripts.content().is_ok_and(|content| content.digest == *digest)))
    }

    /// Trusts the content that the user was shown, or with `None` takes the trust back.
    pub fn trust_scripts(&self, scripts: &Scripts, digest: Option<String>) -> Result<()> {
        if let Some(digest) = &digest
            && scripts.content()?.digest != *digest
        {
            let message = "the skill has changed since it was shown; look at it again";
            return Err(Error::conflict("changed-since-shown", message).at(&scripts.folder));
        }
        self.clis.registry.update(&self.lock()?, |registry| {
            registry.trusted.remove(&scripts.folder);
            registry.trusted.extend(digest.map(|digest| (scripts.folder.clone(), digest)));
            Ok(())
        })
    }
}
