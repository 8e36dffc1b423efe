//! Tells from a file's path what it is for.

use std::sync::LazyLock;

use globset::{GlobBuilder, GlobSet};

fn globs(patterns: &[&str]) -> GlobSet {
    let globs = patterns.iter().map(|pattern| {
        GlobBuilder::new(pattern)
            .literal_separator(true)
            .case_insensitive(true)
            .empty_alternates(true)
            .build()
    });
    GlobSet::new(globs.flatten()).unwrap_or_default()
}

/// What nyc and the runners leave out of coverage unless they are told otherwise.
pub fn is_never_covered(name: &str) -> bool {
    static ALL: LazyLock<GlobSet> = LazyLock::new(|| {
        globs(&[
            "{coverage,test,tests,spec,generated-tests}/**",
            "packages/*/{test,tests}/**",
            "**/{node_modules,__tests__,__mocks__}/**",
            "**/*.d.{ts,cts,mts}",
            "{test,test-*}.*",
            "**/*{.,-}test.*",
            "**/*.{spec,test-d,tst,e2e-spec}.*",
            "**/{ava,babel,nyc,jest,karma,rollup,webpack,vite,vitest}.config.*",
        ])
    });
    ALL.is_match(name)
}

/// A test, or a file that stands among tests.
pub fn is_of_tests(name: &str) -> bool {
    static ALL: LazyLock<GlobSet> = LazyLock::new(|| {
        globs(&[
            "**/{test,tests,spec,specs,__tests__,__test__,generated-tests}/**",
            "**/*{.,-,_}{test,spec}.*",
            "**/{test,tests,spec}.*",
            "test-*",
        ])
    });
    ALL.is_match(name)
}

/// A file that may hold what tests share, such as their fakes and factories.
pub fn serves_tests(name: &str) -> bool {
    static ALL: LazyLock<GlobSet> = LazyLock::new(|| {
        globs(&[
            "**/{mocks,__mocks__,__fixtures__,testing}/**",
            "**/test{-,_,}{util,helper}*{,/**}",
            "**/*.mock.*",
        ])
    });
    is_of_tests(name) || ALL.is_match(name)
}

/// Code that is no part of the package itself.
pub fn is_aside(name: &str) -> bool {
    static ALL: LazyLock<GlobSet> = LazyLock::new(|| {
        globs(&[
            "{scripts,tools,doc,docs,website,vendor,e2e,cypress,test-d,playground,public,static}/**",
            "{example,demo,bench,perf}*{,/**}",
            "{gulpfile,gruntfile}.*",
            // `src/db.config.js` and `config.js` are the application's own, where these are a tool's.
            "*.conf*",
            "**/{spec,test,tests,fixtures,__fixtures__,__mocks__,stories,bench,min}/**",
            "**/*.{spec,test,tests,fixtures,stories,bench,min,demo,example}.*",
        ])
    });
    ALL.is_match(name)
}

/// Code that is there to be run once, or to serve tests. It gets no tests of its own.
pub fn is_no_target(name: &str) -> bool {
    static ALL: LazyLock<GlobSet> = LazyLock::new(|| {
        globs(&[
            "{bin,dist,build,out}/**",
            "**/{scripts,seed,seeds,seeders,migrations,mocks,testing}/**",
            "**/{seed,seeds,seeder,migrate,knexfile}.*",
            "**/*{.,-,_}{seed,seeder,mock,setup,config}.*",
            "**/{seed-*,setup{Tests,-tests}*,test{-,_,}{util,helper}*}{,/**}",
        ])
    });
    is_aside(name) || ALL.is_match(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_application_s_own_logic_is_a_target() {
        let targets =
            ["src/cart.js", "config.js", "src/seedling.ts", "src/config/env.ts", "lib/latest.js"];
        let others = [
            "prisma/seed.ts",
            "db/seeds/01.js",
            "src/test-utils.tsx",
            "src/testHelpers/a.ts",
            "src/setupTests.js",
            "next.config.mjs",
            "examples/a.js",
            "bench.ts",
            "src/a.stories.tsx",
        ];
        targets
            .iter()
            .for_each(|name| assert!(!is_no_target(name) && !is_of_tests(name), "{name}"));
        others.iter().for_each(|name| assert!(is_no_target(name), "{name}"));
    }
}
