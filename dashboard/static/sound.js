// Browsers stay silent until someone has touched the page.

export const audio = new AudioContext();

const TUNES = {
  Alarm: { pitches: [880, 660, 880, 660], everySeconds: 3 },
  Call: { pitches: [784, 622], everySeconds: 8 },
  "No connection": { pitches: [330, 262], everySeconds: 30 },
  Down: { pitches: [330, 262], everySeconds: 30 },
};
const rungAt = {};

export function ring(news) {
  const { pitches, everySeconds } = TUNES[news];
  if (audio.state !== "running" || audio.currentTime - rungAt[news] < everySeconds) return;
  rungAt[news] = audio.currentTime;
  pitches.forEach((frequency, place) => {
    const start = audio.currentTime + place * 0.22;
    const tone = new OscillatorNode(audio, { frequency, type: "triangle" });
    const volume = new GainNode(audio);
    volume.gain.setValueAtTime(0.4, start).exponentialRampToValueAtTime(0.001, start + 0.4);
    tone.connect(volume).connect(audio.destination);
    tone.start(start);
    tone.stop(start + 0.4);
  });
}

for (const gesture of ["click", "keydown"]) addEventListener(gesture, () => audio.resume());
