// Package exporter turns what a server says of itself into Prometheus metrics.
package exporter

import (
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

// A scrape may wait this long for the server, and for the scrapes before it.
const scrapeTimeout = 5 * time.Second

// figure is a metric that is one of a server's figures.
type figure struct {
	source    string
	valueType prometheus.ValueType
	// scale turns the figure into the metric's base unit.
	scale float64
	desc  *prometheus.Desc
}

func gauge(name, source, help string) figure {
	return figure{source, prometheus.GaugeValue, 1, prometheus.NewDesc(name, help, nil, nil)}
}

func counter(name, source, help string) figure {
	return figure{source, prometheus.CounterValue, 1, prometheus.NewDesc(name, help, nil, nil)}
}

func (f figure) inMilliseconds() figure {
	f.scale = 1e-3
	return f
}

// scrape is the result of one reading, as a collector.
type scrape []prometheus.Metric

// Describe names nothing, since which figures there are depends on the server.
func (scrape) Describe(chan<- *prometheus.Desc) {}

func (s scrape) Collect(metrics chan<- prometheus.Metric) {
	for _, metric := range s {
		metrics <- metric
	}
}

// add leaves out a metric whose label the server has garbled.
func (s *scrape) add(desc *prometheus.Desc, valueType prometheus.ValueType, value float64, labels ...string) {
	if metric, err := prometheus.NewConstMetric(desc, valueType, value, labels...); err == nil {
		*s = append(*s, metric)
	}
}

func (s *scrape) addFlag(desc *prometheus.Desc, holds bool, labels ...string) {
	var value float64
	if holds {
		value = 1
	}
	s.add(desc, prometheus.GaugeValue, value, labels...)
}

// addFigures leaves out those that this server does not report.
func (s *scrape) addFigures(figures []figure, reported map[string]string) {
	for _, f := range figures {
		if value, err := strconv.ParseFloat(reported[f.source], 64); err == nil {
			s.add(f.desc, f.valueType, value*f.scale)
		}
	}
}
