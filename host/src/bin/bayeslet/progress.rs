//! A progress bar on standard error, shown only at a terminal and only for long work.

use std::io::{self, IsTerminal};
use std::thread;
use std::time::Duration;

use bayeslet::mcmc;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

/// Work that ends sooner shows nothing.
const PATIENCE: Duration = Duration::from_millis(500);

/// Clears its line when dropped.
pub struct Progress(Option<ProgressBar>);

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).expect("the template is valid")
}

impl Progress {
    pub fn start() -> Self {
        Self(io::stderr().is_terminal().then(|| {
            let bar = ProgressBar::hidden();
            let later = bar.clone();
            thread::spawn(move || {
                thread::sleep(PATIENCE);
                if !later.is_finished() {
                    later.set_draw_target(ProgressDrawTarget::stderr());
                    later.enable_steady_tick(Duration::from_millis(100));
                }
            });
            bar
        }))
    }

    /// Names the work that begins now.
    pub fn stage(&self, name: &'static str) {
        if let Some(bar) = &self.0 {
            bar.unset_length();
            bar.set_style(style("{spinner} {msg} ({elapsed})"));
            bar.set_message(name);
        }
    }

    /// Shows how far sampling has come.
    pub fn draws(&self, mcmc::Progress { done, total }: mcmc::Progress) {
        if let Some(bar) = &self.0 {
            if bar.length() != Some(total) {
                bar.set_length(total);
                bar.set_style(style("Sampling {bar:40} {percent}% ({elapsed})"));
            }
            bar.set_position(done);
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some(bar) = &self.0 {
            bar.finish_and_clear();
        }
    }
}
