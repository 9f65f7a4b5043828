//! The rewriter, judged by Android's own tools: apksigner, zipalign, aapt2 and ART.

mod support;

mod instrument {
    mod apps;
    mod bad_input;
    mod builds;
    mod generated;
    mod keys;
    mod names;
    mod splits;
}
