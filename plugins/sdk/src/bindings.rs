//! The generated bindings: one module for each world, sharing the first one's types.
//! An interface that a plugin never calls is left out of its component.

pub mod refiner {
    wit_bindgen::generate!({
        world: "reading-refiner-plugin",
        pub_export_macro: true,
        export_macro_name: "export_refiner",
        default_bindings_module: "testwright_plugin::bindings::refiner",
        additional_derives: [PartialEq, Eq],
        generate_unused_types: true,
    });
}

pub mod template {
    wit_bindgen::generate!({
        world: "reading-template-plugin",
        pub_export_macro: true,
        export_macro_name: "export_template",
        default_bindings_module: "testwright_plugin::bindings::template",
        with: {
            "testwright:plugin/host@0.1.1": crate::bindings::host,
            "testwright:plugin/sources@0.1.1": crate::bindings::sources,
            "testwright:plugin/types@0.1.1": crate::bindings::types,
        },
    });
}

pub mod collector {
    wit_bindgen::generate!({
        world: "reading-collector-plugin",
        pub_export_macro: true,
        export_macro_name: "export_collector",
        default_bindings_module: "testwright_plugin::bindings::collector",
        with: {
            "testwright:plugin/host@0.1.1": crate::bindings::host,
            "testwright:plugin/sources@0.1.1": crate::bindings::sources,
            "testwright:plugin/types@0.1.1": crate::bindings::types,
        },
    });
}

pub mod evaluator {
    wit_bindgen::generate!({
        world: "reading-evaluator-plugin",
        pub_export_macro: true,
        export_macro_name: "export_evaluator",
        default_bindings_module: "testwright_plugin::bindings::evaluator",
        with: {
            "testwright:plugin/host@0.1.1": crate::bindings::host,
            "testwright:plugin/sources@0.1.1": crate::bindings::sources,
            "testwright:plugin/types@0.1.1": crate::bindings::types,
        },
    });
}

pub use refiner::testwright::plugin::{host, sources, types};
