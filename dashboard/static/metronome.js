// A hidden tab's own timers slow to one a minute. A worker's do not, so alarms still sound there.
postMessage(null);
setInterval(() => postMessage(null), 500);
