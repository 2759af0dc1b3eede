PROVIDE(ADC = DefaultHandler);
PROVIDE(SPARE = DefaultHandler);
