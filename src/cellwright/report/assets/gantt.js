"use strict";
// Moves a cursor through the schedules of a Gantt chart, and says what each lane does at that time.
{
  const PLAY_MS = 20000;

  for (const chart of document.querySelectorAll(".gantt")) {
    const button = chart.querySelector("button");
    const slider = chart.querySelector("input");
    const view = chart.querySelector(".scrolls");
    const seconds = Number(chart.dataset.seconds);
    let frame = null;

    const doing = (lane, time) => {
      const jobs = [...lane.querySelectorAll(".job")].filter(
        ({ dataset }) => Number(dataset.start) <= time && time < Number(dataset.end),
      );
      const names = jobs.map((job) => job.textContent.trim()).join(", ");
      return names && `${lane.querySelector(".name").textContent}: ${names}`;
    };
    const show = () => {
      const share = slider.valueAsNumber;
      chart.style.setProperty("--now", `${100 * share}%`);
      chart.classList.toggle("under-way", share < 1);
      chart.querySelector(".clock").textContent = `${(share * seconds).toFixed(1)} s`;
      if (share < 1) view.scrollLeft = share * (view.scrollWidth - view.clientWidth);
      for (const schedule of chart.querySelectorAll(".schedule")) {
        const lanes = [...schedule.querySelectorAll(".lane")].map((lane) => doing(lane, share * seconds));
        schedule.querySelector("output").textContent = share < 1 ? lanes.filter(Boolean).join(" · ") : "";
      }
    };
    const pause = () => {
      cancelAnimationFrame(frame);
      frame = null;
      button.textContent = "Play";
    };
    const play = () => {
      const began = performance.now() - (slider.valueAsNumber % 1) * PLAY_MS;
      const advance = () => {
        slider.value = (performance.now() - began) / PLAY_MS;
        show();
        if (slider.valueAsNumber < 1) frame = requestAnimationFrame(advance);
        else pause();
      };
      button.textContent = "Pause";
      advance();
    };

    button.addEventListener("click", () => (frame === null ? play() : pause()));
    slider.addEventListener("input", () => (pause(), show()));
    show();
  }
}
