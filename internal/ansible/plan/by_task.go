package plan

import "github.com/varmigrate/varmigrate/internal/ansible"

// ByTask gives the steps of each task in some plays, in order, and lists the tasks as they are first met.
func ByTask(plays []*Play) (map[*ansible.Task][]*Step, []*ansible.Task) {
	total := 0
	for _, play := range plays {
		total += len(play.steps())
	}
	// The steps are counted first, so that all the lists fit in one array.
	var tasks []*ansible.Task
	var counts []int
	numberOf := map[*ansible.Task]int32{}
	numbers := make([]int32, 0, total)
	for _, play := range plays {
		for _, step := range play.steps() {
			number, met := numberOf[step.Task]
			if !met {
				number = int32(len(tasks))
				numberOf[step.Task] = number
				tasks = append(tasks, step.Task)
				counts = append(counts, 0)
			}
			counts[number]++
			numbers = append(numbers, number)
		}
	}
	room := make([]*Step, total)
	lists := make([][]*Step, len(tasks))
	for number, count := range counts {
		lists[number] = room[:0:count]
		room = room[count:]
	}
	for _, play := range plays {
		for _, step := range play.steps() {
			lists[numbers[0]] = append(lists[numbers[0]], step)
			numbers = numbers[1:]
		}
	}
	steps := make(map[*ansible.Task][]*Step, len(tasks))
	for number, task := range tasks {
		steps[task] = lists[number]
	}
	return steps, tasks
}
