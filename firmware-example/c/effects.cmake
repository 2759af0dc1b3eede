# Writes the simulated effects as C arrays, to ${INTO}/effects.h.

file(STRINGS "${CMAKE_CURRENT_LIST_DIR}/../../tests/reference/effects.csv" rows)
list(POP_FRONT rows)
list(LENGTH rows units)
list(TRANSFORM rows REPLACE "^([^,]*),([^,]*),.*" "\\1f," OUTPUT_VARIABLE estimates)
list(TRANSFORM rows REPLACE "^([^,]*),([^,]*),.*" "\\2f," OUTPUT_VARIABLE errors)
list(JOIN estimates "\n" estimates)
list(JOIN errors "\n" errors)
file(CONFIGURE OUTPUT "${INTO}/effects.h" CONTENT "enum { UNITS = ${units} };
static const float inputs_estimates[UNITS] = {${estimates}};
static const float inputs_standard_errors[UNITS] = {${errors}};
")
