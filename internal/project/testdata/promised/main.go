// This program names all that the released manual shows of the library, each with
// its released type. It must go on compiling as it is.
package main

import (
	"context"
	"io"

	"gonum.org/v1/gonum/mat"
	"periph.io/x/conn/v3/analog"
	"periph.io/x/conn/v3/i2c"
	"periph.io/x/conn/v3/spi"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/envelope"
	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/equalizer/link"
	"github.com/deconv/deconv/frontend"
	"github.com/deconv/deconv/gcf"
	"github.com/deconv/deconv/hw"
	"github.com/deconv/deconv/hw/hwtest"
	"github.com/deconv/deconv/kernel"
	"github.com/deconv/deconv/parzen"
	"github.com/deconv/deconv/pipeline"
	"github.com/deconv/deconv/stream"
	"github.com/deconv/deconv/stream/file"
)

func main() {}

var (
	_ func() (envelope.Reading, error) = new(envelope.Analyzer).Read
	_ func([]float32) error            = new(envelope.Analyzer).Write
	_ envelope.Bearing
	_ float64                                = new(envelope.Bearing).BallDiameter
	_ int                                    = new(envelope.Bearing).Balls
	_ func(float64) ([]envelope.Line, error) = new(envelope.Bearing).Lines
	_ float64                                = new(envelope.Bearing).PitchDiameter
	_ envelope.Config
	_ float64                                                             = new(envelope.Config).Rate
	_ float64                                                             = new(envelope.Measurement).Measured
	_ func(envelope.Config, ...envelope.Line) (*envelope.Analyzer, error) = envelope.New
	_ string                                                              = new(envelope.Reading).Found
	_ []envelope.Measurement                                              = new(envelope.Reading).Lines

	_ equalizer.Config
	_ bool                 = new(equalizer.Config).Feedback
	_ *equalizer.Filter    = new(equalizer.Config).Filter
	_ int                  = new(equalizer.Config).Inputs
	_ *equalizer.Reference = new(equalizer.Config).Reference
	_ int                  = new(equalizer.Config).Sources
	_ bool                 = new(equalizer.Config).TrimDelay
	_ bool                 = new(equalizer.Config).WidelyLinear
	_ equalizer.Equalizer[float32]
	_ func() equalizer.Diagnosis                                                                                = new(equalizer.Equalizer[float32]).Diagnose
	_ func() *equalizer.Filter                                                                                  = new(equalizer.Equalizer[float32]).Filter
	_ func([]float32) int                                                                                       = new(equalizer.Equalizer[float32]).Flush
	_ func()                                                                                                    = new(equalizer.Equalizer[float32]).Freeze
	_ func([]float32, []float32) int                                                                            = new(equalizer.Equalizer[float32]).Process
	_ func()                                                                                                    = new(equalizer.Equalizer[float32]).Resume
	_ func() equalizer.Status                                                                                   = new(equalizer.Equalizer[float32]).Status
	_ func(io.Writer) error                                                                                     = new(equalizer.Filter).Save
	_ func(context.Context, equalizer.Recording, equalizer.Config) (*equalizer.Filter, equalizer.Status, error) = equalizer.Fit[float32]
	_ func([]float32) equalizer.Recording                                                                       = equalizer.InMemory[float32]
	_ func(io.Reader) (*equalizer.Filter, error)                                                                = equalizer.LoadFilter
	_ func(equalizer.Config) (*equalizer.Equalizer[float32], error)                                             = equalizer.New[float32]
	_ func([]float32) (*equalizer.Reference, error)                                                             = equalizer.NewReference[float32]
	_ func(constellation.PRBS) (*equalizer.Reference, error)                                                    = equalizer.PRBS
	_ equalizer.Recording
	_ int             = new(equalizer.Status).Delay
	_ float64         = new(equalizer.Status).Entropy
	_ func() bool     = new(equalizer.Status).Locked
	_ int64           = new(equalizer.Status).NonFinite
	_ int64           = new(equalizer.Status).Outputs
	_ int             = new(equalizer.Status).Realignments
	_ equalizer.State = new(equalizer.Status).State

	_ link.Config
	_ bool                                                = new(link.Config).Carrier
	_ float64                                             = new(link.Config).SamplesPerSymbol
	_ func() equalizer.Diagnosis                          = new(link.Equalizer[float32]).Diagnose
	_ func() *equalizer.Filter                            = new(link.Equalizer[float32]).Filter
	_ func([]float32) int                                 = new(link.Equalizer[float32]).Flush
	_ func()                                              = new(link.Equalizer[float32]).Freeze
	_ func([]float32, []float32) int                      = new(link.Equalizer[float32]).Process
	_ func()                                              = new(link.Equalizer[float32]).Resume
	_ func() link.Status                                  = new(link.Equalizer[float32]).Status
	_ func(link.Config) (*link.Equalizer[float32], error) = link.New[float32]

	_ frontend.Config
	_ bool                                                        = new(frontend.Config).Complex
	_ frontend.Kind                                               = new(frontend.Config).Kind
	_                                                             = frontend.Linear
	_ func(frontend.Config) (*frontend.Receiver, error)           = frontend.New
	_ func()                                                      = new(frontend.Receiver).Close
	_ func() []float32                                            = new(frontend.Receiver).Next
	_ func() frontend.Status                                      = new(frontend.Receiver).Status
	_ func([]float32) int                                         = new(frontend.Receiver).Write
	_ float64                                                     = new(frontend.Signal).Center
	_ float64                                                     = new(frontend.Signal).SymbolRate
	_ float64                                                     = new(frontend.Status).SamplesPerSymbol
	_ func([]float32, frontend.Config) ([]frontend.Signal, error) = frontend.Survey

	_ gcf.Config
	_ float64                                  = new(gcf.Config).Bandwidth
	_ int                                      = new(gcf.Config).Lags
	_ func(float64) (gcf.Spectrum, error)      = new(gcf.Estimator).Spectrum
	_ func() ([]float64, error)                = new(gcf.Estimator).Values
	_ func([]float32) error                    = new(gcf.Estimator).Write
	_ func(gcf.Config) (*gcf.Estimator, error) = gcf.NewEstimator
	_ gcf.Peak
	_ float64                       = new(gcf.Peak).Frequency
	_ func([]gcf.Peak) []gcf.Peak   = new(gcf.Spectrum).Peaks
	_ func([]float64) mat.Symmetric = gcf.Toeplitz

	_ hw.Config
	_ string                                              = new(hw.Config).Chip
	_ i2c.Bus                                             = new(hw.Config).I2C
	_ analog.PinADC                                       = new(hw.Config).Pin
	_ float64                                             = new(hw.Config).Rate
	_ hw.DataReady                                        = new(hw.Config).Ready
	_ spi.Port                                            = new(hw.Config).SPI
	_ func(hw.Config) (*stream.Capture, error)            = hw.New
	_ func(hw.Config, hw.Wiring) (*stream.Capture, error) = hw.Open
	_ hw.Wiring

	_ i2c.Bus       = new(hwtest.Chip).I2C
	_ *hwtest.Ready = new(hwtest.Chip).Ready
	_ spi.Port      = new(hwtest.Chip).SPI
	_ hwtest.Config
	_ string                                    = new(hwtest.Config).Chip
	_ stream.Source                             = new(hwtest.Config).Signal
	_ bool                                      = new(hwtest.Config).Volts
	_ func(hwtest.Config) (*hwtest.Chip, error) = hwtest.New

	_ func(parzen.Points, kernel.ClusterConfig) (*kernel.Clustering, error) = kernel.Cluster
	_ kernel.ClusterConfig
	_ int                                                                                     = new(kernel.ClusterConfig).Clusters
	_ parzen.Points                                                                           = new(kernel.Clustering).Centers
	_ []int                                                                                   = new(kernel.Clustering).Labels
	_ func(float64) (kernel.Kernel[[]float64], error)                                         = kernel.Gaussian
	_ func(kernel.Kernel[float32], []float32) (*mat.SymDense, error)                          = kernel.Gram[float32]
	_ func(mat.Symmetric) bool                                                                = kernel.IsPositiveSemidefinite
	_ func([]float64, []float64) float64                                                      = kernel.Linear
	_ func(kernel.Kernel[float32], []float32, kernel.PCAConfig) (*kernel.PCA[float32], error) = kernel.NewPCA[float32]
	_ func(kernel.Kernel[float32]) kernel.Kernel[float32]                                     = kernel.Normalize[float32]
	_ func() []float64                                                                        = new(kernel.PCA[float32]).Eigenvalues
	_ func([]float64, float32) []float64                                                      = new(kernel.PCA[float32]).Project
	_ func() float64                                                                          = new(kernel.PCA[float32]).Residual
	_ kernel.PCAConfig
	_ func(kernel.Kernel[float32], kernel.Kernel[float32]) kernel.Kernel[float32] = kernel.Sum[float32]

	_ parzen.Config
	_ []float64                                              = new(parzen.Config).Bandwidth
	_ func(float64) (float64, error)                         = new(parzen.Density).Entropy
	_ func(parzen.Config, ...parzen.Points) (float64, error) = parzen.Divergence
	_ func() (float64, bool)                                 = new(parzen.Monitor).Divergence
	_ func([]float32) error                                  = new(parzen.Monitor).Write
	_ parzen.MonitorConfig
	_ int                                                                = new(parzen.MonitorConfig).Window
	_ func(parzen.Points, parzen.Config) (*parzen.Density, error)        = parzen.NewDensity
	_ func(parzen.Points, parzen.MonitorConfig) (*parzen.Monitor, error) = parzen.NewMonitor
	_ []float64                                                          = new(parzen.Points).Values
	_ func([]float64) parzen.Points                                      = parzen.Scalars

	_ pipeline.Config
	_ frontend.Band                                                                               = new(pipeline.Config).Band
	_ bool                                                                                        = new(pipeline.Config).Carrier
	_ float64                                                                                     = new(pipeline.Config).Center
	_ equalizer.Config                                                                            = new(pipeline.Config).Equalizer
	_ bool                                                                                        = new(pipeline.Config).FM
	_ bool                                                                                        = new(pipeline.Config).FindSymbolRate
	_ bool                                                                                        = new(pipeline.Config).HasCenter
	_ bool                                                                                        = new(pipeline.Config).OQPSK
	_ bool                                                                                        = new(pipeline.Config).Offline
	_ float64                                                                                     = new(pipeline.Config).SamplesPerSymbol
	_ float64                                                                                     = new(pipeline.Config).SymbolRate
	_ func(context.Context, stream.Source, pipeline.Config) (*pipeline.Pipeline, error)           = pipeline.New
	_ func() error                                                                                = new(pipeline.Pipeline).Close
	_ func() stream.Format                                                                        = new(pipeline.Pipeline).Format
	_ func(context.Context, stream.Sink) error                                                    = new(pipeline.Pipeline).Run
	_ func() pipeline.Status                                                                      = new(pipeline.Pipeline).Status
	_ func(context.Context, stream.Sink, stream.Source, pipeline.Config) (pipeline.Status, error) = pipeline.Run

	_ func() error                                                     = new(stream.Capture).Close
	_ func([]float32) (int, error)                                     = new(stream.Capture).Read
	_ func() stream.Stats                                              = new(stream.Capture).Stats
	_ func(context.Context, stream.Sink, stream.Source) (int64, error) = stream.Copy
	_ stream.Format
	_ int                                          = new(stream.Format).Channels
	_ float64                                      = new(stream.Format).Rate
	_ func(stream.Format, []float32) stream.Source = stream.FromSlice
	_ stream.Sink
	_ stream.SinkFunc
	_ stream.Source
	_ int64 = new(stream.Stats).Clipped

	_ func(string, stream.Format, file.WriterConfig) (*file.Writer, error)    = file.Create
	_ func(io.Reader, file.ReaderConfig) (*file.Reader, error)                = file.NewReader
	_ func(context.Context, stream.Source) (*file.Spool, error)               = file.NewSpool
	_ func(io.Writer, stream.Format, file.WriterConfig) (*file.Writer, error) = file.NewWriter
	_ func(string, file.ReaderConfig) (*file.Reader, error)                   = file.Open
	_ func() stream.Format                                                    = new(file.Reader).Format
	_ func() []string                                                         = new(file.Reader).Names
	_ file.ReaderConfig
	_ func() error = new(file.Writer).Close
	_ file.WriterConfig
	_ []string = new(file.WriterConfig).Names
	_ string   = new(file.WriterConfig).Type
)
