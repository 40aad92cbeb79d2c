// Package pipeline does to a signal what "deconv run" does. One [Config] describes
// the stages, and one [Status] says what came of them.
//
//	input -> front end -> clock, equalizer, carrier -> detector -> sink
//
// A [Receiver] has frames pushed into it, as from a callback or an interrupt's
// buffer. [Run] feeds one from a [stream.Source] to its end. [New] and
// [Pipeline.Run] split that call, for a caller who needs the output's format first,
// or wants to watch.
//
// # Reading the code
//
//	signal.go     what the input is taken to be, resolved once from the config
//	rules.go      the settings that are refused
//	receiver.go   the stages in order: [Receiver.Write]
//	offline.go    the same stages, with one filter fitted to a whole recording
//	records.go    the same again, for a recording of many short records
//	verdict.go    judge, which alone says whether a source was recovered
package pipeline
