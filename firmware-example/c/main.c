/* The Rust firmware's two examples, through the C interface. */

#include "bayeslet.h"
#include "board.h"
#include "effects.h"
#include "print.h"

enum { BINS = 70, ATOMS = 16, UNITS_SHOWN = 5, INSTRUCTIONS_PER_STEP = 50000 };

static void check(BayesletStatus status) {
    if (status != BAYESLET_STATUS_OK) {
        print("error: ");
        print(bayeslet_message(status));
        print("\n");
        board_exit(2);
    }
}

static void print_interval(float lower, float upper) {
    print_number(", 95% interval ", lower);
    print_number(" to ", upper);
    print("\n");
}

static void print_summary(const char *label, const BayesletSummary *summary) {
    print_number(label, summary->median);
    print_interval(summary->lower, summary->upper);
}

static void report_precision(void) {
    static const float potassium[] = {4.0f, 3.9f, 4.0f, 4.0f, 4.7f, 4.2f};
    static const BayesletModel model = {
        .mu = BAYESLET_NORMAL(4.45f, 0.6f),
        .sigma = BAYESLET_GAMMA(2.0f, 0.5f),
    };

    BayesletReadings readings;
    check(bayeslet_readings_init(&readings, BAYESLET_SCALE_LINEAR));
    for (size_t i = 0; i < sizeof potassium / sizeof *potassium; i++) {
        check(bayeslet_readings_push(&readings, potassium[i]));
    }
    BayesletReport report;
    check(bayeslet_readings_report(&readings, &model, 0.95f, &report));

    print("Precision from ");
    print_count(report.count);
    print(" readings\n");
    print_summary("  sigma: median ", &report.sigma);
    print_summary("  mu: median ", &report.mu);
    print_summary("  next reading: median ", &report.next);
}

static const BayesletMeasurements effects = {
    .estimates = inputs_estimates,
    .standard_errors = inputs_standard_errors,
    .units = UNITS,
    .bins = {.low = -2.05f, .high = 4.95f, .count = BINS},
};
static const BayesletSettings defaults = {0};
static float workspace[BAYESLET_NPMLE_FLOATS(BINS, ATOMS)];

static bool deconvolve(void) {
    BayesletNpmle npmle;
    check(bayeslet_npmle_init(&npmle, BINS, ATOMS, workspace, sizeof workspace / sizeof(float)));
    check(bayeslet_npmle_start(&npmle, &effects, &defaults));
    BayesletOutcome outcome;
    do { /* Other work can go between the steps. */
        check(bayeslet_npmle_step(&npmle, &effects, &outcome));
    } while (outcome.progress == BAYESLET_PROGRESS_RUNNING);
    float weights[BINS];
    check(bayeslet_npmle_weights(&npmle, weights, BINS));

    print("Population behind ");
    print_count(UNITS);
    print(" results\n");
    const float width = (effects.bins.high - effects.bins.low) / BINS;
    for (size_t bin = 0; bin < BINS; bin++) {
        if (weights[bin] > 0) {
            print_number("  at ", effects.bins.low + ((float)bin + 0.5f) * width);
            print_number(": weight ", weights[bin]);
            print("\n");
        }
    }
    return outcome.progress == BAYESLET_PROGRESS_CONVERGED;
}

/* Honest intervals need the smooth population, which a stream gives in fixed memory. */
static bool shrink(void) {
    static BayesletStream stream;
    check(bayeslet_stream_init(&stream, effects.bins));
    for (size_t unit = 0; unit < UNITS; unit++) {
        check(
            bayeslet_stream_push(&stream, effects.estimates[unit], effects.standard_errors[unit]));
    }
    BayesletNpmle npmle;
    check(bayeslet_npmle_init(&npmle, BINS, ATOMS, workspace, sizeof workspace / sizeof(float)));
    check(bayeslet_npmle_start_stream(&npmle, &stream, &defaults));
    BayesletOutcome outcome;
    do {
        check(bayeslet_npmle_step_stream(&npmle, &stream, INSTRUCTIONS_PER_STEP, &outcome));
    } while (outcome.progress == BAYESLET_PROGRESS_RUNNING);

    static BayesletFittedPopulation fitted;
    BayesletPopulation population;
    check(bayeslet_npmle_population(&npmle, &stream, &fitted));
    check(bayeslet_fitted_population_use(&fitted, &population));
    for (size_t unit = 0; unit < UNITS_SHOWN; unit++) {
        BayesletShrunk shrunk;
        check(bayeslet_population_shrink(&population, effects.estimates[unit],
                                         effects.standard_errors[unit], 0.95f, &shrunk));
        print_number("  result ", effects.estimates[unit]);
        print_number(" shrinks to ", shrunk.mean);
        print_interval(shrunk.lower, shrunk.upper);
    }
    return outcome.progress == BAYESLET_PROGRESS_CONVERGED;
}

int main(void) {
    report_precision();
    return deconvolve() && shrink() ? 0 : 1;
}
