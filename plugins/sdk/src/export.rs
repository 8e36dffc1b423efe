//! The `export!` macro, and the glue between the SDK's traits and the generated ones.

use std::marker::PhantomData;

use crate::bindings::{collector, evaluator, host, refiner, template};
use crate::{Collector, Evaluator, Message, Prompt, Refiner, Result, Run, Step, Template, Turn};

/// Makes a type the plugin, and embeds the `plugin.toml` beside `Cargo.toml` as its manifest.
///
/// Write `export!(Name as Refiner)`, or the same with `Template`, `Collector` or `Evaluator`.
#[macro_export]
macro_rules! export {
    ($plugin:ty as Refiner) => { $crate::export!(@ $plugin, refiner, export_refiner); };
    ($plugin:ty as Template) => { $crate::export!(@ $plugin, template, export_template); };
    ($plugin:ty as Collector) => { $crate::export!(@ $plugin, collector, export_collector); };
    ($plugin:ty as Evaluator) => { $crate::export!(@ $plugin, evaluator, export_evaluator); };
    (@ $plugin:ty, $world:ident, $export:ident) => {
        const _: () = {
            const TEXT: &[u8] = include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/plugin.toml"));
            #[cfg_attr(target_family = "wasm", unsafe(link_section = "testwright-manifest"))]
            #[used]
            static MANIFEST: [u8; TEXT.len()] = *TEXT.first_chunk().unwrap();

            #[allow(dead_code)]
            type Exported = $crate::export::Guest<$plugin>;
            #[cfg(target_family = "wasm")]
            $crate::bindings::$world::$export!(Exported);
        };
    };
}

pub struct Guest<T>(PhantomData<T>);

impl<T: Refiner> refiner::exports::testwright::plugin::refiner::Guest for Guest<T> {
    fn refine(turn: host::Turn) -> Result<(), String> {
        guarded(|| T::refine(&Turn(turn)))
    }
}

impl<T: Template> template::exports::testwright::plugin::template::Guest for Guest<T> {
    fn render(prompt: Prompt) -> Result<Vec<Message>, String> {
        guarded(|| T::render(&prompt))
    }

    fn extract(prompt: Prompt, answer: String) -> Result<Vec<String>, String> {
        guarded(|| T::extract(&prompt, &answer))
    }
}

impl<T: Collector> collector::exports::testwright::plugin::collector::Guest for Guest<T> {
    fn collect(run: Run) -> Result<(), String> {
        guarded(|| T::collect(&run))
    }
}

impl<T: Evaluator> evaluator::exports::testwright::plugin::evaluator::Guest for Guest<T> {
    fn evaluate(step: Step) -> Result<f64, String> {
        guarded(|| T::evaluate(&step))
    }
}

/// Without the hook, a panic would reach the user as a bare `unreachable` trap.
fn guarded<T>(call: impl FnOnce() -> Result<T>) -> Result<T, String> {
    std::panic::set_hook(Box::new(|panic| host::abort(&panic.to_string())));
    call().map_err(|error| error.to_string())
}
