//! Rewrites all the code of an app, across its DEX files and splits.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::hierarchy::Hierarchy;
use super::original::Original;
use super::probes::{Probers, Tables};
use super::rules::Rules;
use super::runtime::Runtime;
use super::scan::Scanner;
use super::{Error, Options, Result, Rewriter, Site, Uncovered};
use super::{apply, identities, manifest, signature, sites, subclasses, uncovered, unmatched};
use crate::apk::Packed;
use crate::dex::Dex;

pub(super) struct Program {
    /// The new DEX files of each APK, in loading order.
    pub code: Vec<Vec<Packed>>,
    pub sites: Vec<Site>,
    pub counts: BTreeMap<String, usize>,
    pub uncovered: Vec<Uncovered>,
    pub tables: Tables,
}

/// One DEX file of the app.
struct Input {
    apk: usize,
    place: String,
    bytes: Vec<u8>,
}

pub(super) fn rewrite(
    rewriter: &Rewriter,
    apks: &[Original],
    options: &Options,
) -> Result<Program> {
    let mut inputs = Vec::new();
    for (apk, original) in apks.iter().enumerate() {
        let files = original.dex_files()?.into_iter();
        inputs.extend(files.map(|(place, bytes)| Input { apk, place, bytes }));
    }
    let files = inputs.par_iter();
    let files = files.map(|input| Dex::parse(&input.bytes).map_err(Error::dex(&input.place)));
    let files = files.collect::<Result<Vec<_>>>()?;
    let mapping = options.mapping.as_ref();
    mapping.map(|it| it.check(&files)).transpose()?;

    let hierarchy = Hierarchy::new(&files);
    let runtime = Runtime::parse(rewriter.runtime)?;
    let rules = Rules::bind(&rewriter.specs, options, &hierarchy, &runtime)?;
    let application = manifest::application(&apks[0].manifest).map(signature::descriptor);
    let scanner = Scanner::new(&hierarchy, &rules, mapping, application.as_deref())?;
    let plans = files.par_iter().zip(&inputs);
    let plans = plans.map(|(dex, input)| scanner.scan(dex).map_err(Error::dex(&input.place)));
    let mut plans = plans.collect::<Result<Vec<_>>>()?;

    let subclasses = subclasses::of(&rules)?;
    let substitutions = files
        .par_iter()
        .map(|dex| subclasses::find(dex, &subclasses));
    let substitutions: Vec<_> = substitutions.collect();
    for (plan, found) in plans.iter_mut().zip(&substitutions) {
        for line in found.iter().map(|it| it.subclass.line) {
            plan.lines.insert(line);
            *plan.counts.entry(line).or_default() += 1;
        }
    }

    // Only a runtime that can serve identity hash codes has a line for them.
    let has_identities = rules.names("identityHashCode");
    let hashed = files.par_iter().map(|dex| {
        let found = has_identities.then(|| identities::find(dex, &hierarchy));
        found.unwrap_or_default()
    });
    let hashed: Vec<_> = hashed.collect();

    let mut uncovered = uncovered::list(apks, &hierarchy, &plans, mapping.is_some());
    uncovered.extend(unmatched::check(&rules, &hierarchy, &plans, mapping)?);
    let sites = sites::name(&mut plans);
    let mut counts = BTreeMap::new();
    for (&line, count) in plans.iter().flat_map(|plan| &plan.counts) {
        *counts.entry(rules.lines[line].channel.clone()).or_default() += count;
    }

    // Probes are numbered across the files, so a probed app is edited one file after another.
    let mut probers = Probers::new(&options.probes, &hierarchy, mapping);
    let (is_light, mut files) = (probers.is_empty(), files);
    if !is_light {
        for (number, (dex, plan)) in files.iter_mut().zip(&plans).enumerate() {
            apply::apply(dex, number, plan, mapping, &mut probers)?;
        }
    }
    let work = files.into_par_iter().zip(plans).zip(&inputs).enumerate();
    let written = work.map(|(number, ((mut dex, plan), input))| {
        if is_light {
            apply::apply(&mut dex, number, &plan, mapping, &mut Probers::default())?;
        }
        subclasses::apply(&mut dex, &substitutions[number]).map_err(Error::dex(&input.place))?;
        identities::apply(&mut dex, &hashed[number]).map_err(Error::dex(&input.place))?;
        let written = dex.write().map_err(Error::dex(&input.place))?;
        drop(dex);
        let packed = written
            .into_par_iter()
            .map(|it| apks[input.apk].pack_dex(it));
        Ok(packed.collect())
    });
    let mut code: Vec<Vec<Packed>> = apks.iter().map(|_| Vec::new()).collect();
    for (files, input) in written
        .collect::<Result<Vec<Vec<_>>>>()?
        .into_iter()
        .zip(&inputs)
    {
        code[input.apk].extend(files);
    }
    Ok(Program {
        code,
        sites,
        counts,
        uncovered,
        tables: probers.finish(),
    })
}
