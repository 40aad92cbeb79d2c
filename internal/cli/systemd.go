package cli

import (
	"time"

	"github.com/coreos/go-systemd/v22/daemon"
)

// noticesPerTimeout is how often the watchdog is fed within its timeout. Twice is
// what systemd asks for, and one may find no new samples.
const noticesPerTimeout = 4

// notifySystemd tells systemd, if that started the process, that the input is
// open. Until stop is called it then feeds the watchdog, but only while
// samples are being read, so that a dead input or a stuck output gets a restart.
func notifySystemd(framesRead func() int64) (stop func()) {
	notify := func(state string) { _, _ = daemon.SdNotify(false, state) } // systemd acts on a missing notice.
	notify(daemon.SdNotifyReady)
	timeout, err := daemon.SdWatchdogEnabled(false)
	if err != nil || timeout < noticesPerTimeout {
		return func() {}
	}
	var seen int64
	return every(timeout/noticesPerTimeout, func(time.Time) {
		if frames := framesRead(); frames > seen {
			seen = frames
			notify(daemon.SdNotifyWatchdog)
		}
	})
}
